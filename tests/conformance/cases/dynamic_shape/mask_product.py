"""Two masks are combined by multiplication."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x[(x > 0) * (x < 1)]


def inputs():
    return (torch.randn(4, 4),)
