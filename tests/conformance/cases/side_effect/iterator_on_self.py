"""A stored itertools.count is advanced on each call."""

import itertools

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.ticks = itertools.count()

    def forward(self, x):
        return x * next(self.ticks)


def inputs():
    return (torch.randn(4, 4),)
