"""A layer is copied with copy.copy."""

import copy

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        return copy.copy(self.proj)(x)


def inputs():
    return (torch.randn(4, 4),)
