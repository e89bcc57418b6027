"""A Fraction arrives as a constructor's default and is converted with float()."""

from fractions import Fraction

import torch
from torch import nn

DEFAULT_OVERLAP = Fraction(1, 4)


class Model(nn.Module):
    def __init__(self, overlap=DEFAULT_OVERLAP):
        super().__init__()
        self.overlap = overlap

    def forward(self, x):
        return torch.relu(x) * float(self.overlap)


def inputs():
    return (torch.randn(2, 4),)
