"""A numpy result is unpacked into the dimensions of permute."""

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        order = [1, 0]
        return x.permute(*np.argsort(order))


def inputs():
    return (torch.randn(4, 4),)
