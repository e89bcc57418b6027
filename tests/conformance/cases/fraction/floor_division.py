from fractions import Fraction

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.rate = Fraction(3, 2)

    def forward(self, x):
        return x.relu()[:, : (self.rate * 2) // 1]


def inputs():
    return (torch.randn(2, 4),)
