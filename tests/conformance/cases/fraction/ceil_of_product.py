"""math.ceil rounds a Fraction."""

import math
from fractions import Fraction

import torch
import torch.nn.functional as F
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.segment = Fraction(39, 5)

    def forward(self, x):
        length = math.ceil(self.segment * 2)
        return F.pad(x, (0, length - x.shape[-1]))


def inputs():
    return (torch.randn(2, 4),)
