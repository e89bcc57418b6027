"""math.floor rounds a stored Fraction."""

import math
from fractions import Fraction

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.stride = Fraction(5, 2)

    def forward(self, x):
        return torch.relu(x)[:, :: math.floor(self.stride)]


def inputs():
    return (torch.randn(2, 4),)
