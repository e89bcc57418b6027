"""A chained comparison tests its first half, though no branch is written."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        level = torch.mean(x)
        inside = -5 < level < 5
        return x * inside


def inputs():
    return (torch.randn(2, 4),)
