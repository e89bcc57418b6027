"""Two stored Fractions are compared for equality."""

from fractions import Fraction

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.source = Fraction(3, 2)
        self.target = Fraction(2, 3)

    def forward(self, x):
        if self.source == self.target:
            return x
        return torch.relu(x)


def inputs():
    return (torch.randn(2, 4),)
