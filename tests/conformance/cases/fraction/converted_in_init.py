"""A Fraction is replaced by a float before forward reads it."""

import math
from fractions import Fraction

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.overlap = Fraction(1, 4)
        self.overlap = float(self.overlap)

    def forward(self, x):
        return torch.relu(x)[:, : math.ceil(self.overlap * 8)]


def inputs():
    return (torch.randn(2, 4),)
