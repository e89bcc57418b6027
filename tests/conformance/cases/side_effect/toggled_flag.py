"""A flag on the module flips with every call."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.shifted = False

    def forward(self, x):
        self.shifted = not self.shifted
        return torch.roll(x, 1, 1) if self.shifted else torch.relu(x)


def inputs():
    return (torch.randn(2, 4),)
