"""A Fraction at module level is rounded in a helper."""

from fractions import Fraction

import torch
from torch import nn

HOP = Fraction(5, 4)


def frames(seconds):
    return round(HOP * seconds)


class Model(nn.Module):
    def forward(self, x):
        return torch.relu(x)[:, : frames(2)]


def inputs():
    return (torch.randn(2, 4),)
