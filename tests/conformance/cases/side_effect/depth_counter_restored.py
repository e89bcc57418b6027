"""A counter goes up and down again within one call."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.depth = 0

    def forward(self, x):
        self.depth += 1
        x = x * self.depth
        self.depth -= 1
        return x


def inputs():
    return (torch.randn(4, 4),)
