"""Summing a mask gives integer indices, which keep the shape static."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("levels", torch.linspace(0, 1, 5))

    def forward(self, x):
        valid = torch.gt(x, 0).sum(dim=1)
        return self.levels[valid]


def inputs():
    return (torch.randn(2, 4),)
