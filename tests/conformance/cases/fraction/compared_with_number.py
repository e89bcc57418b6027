"""A Fraction is compared with an integer."""

from fractions import Fraction

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.ratio = Fraction(3, 2)

    def forward(self, x):
        if self.ratio > 1:
            x = torch.repeat_interleave(x, 2, dim=1)
        return x + 1


def inputs():
    return (torch.randn(2, 4),)
