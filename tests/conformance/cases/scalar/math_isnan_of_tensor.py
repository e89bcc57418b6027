import math

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x * math.isnan(x.sum())


def inputs():
    return (torch.randn(2, 4),)
