"""Blocks test drop rates that were read from a tensor at construction."""

import torch
from torch import nn


def drop_path(x, rate, training):
    if rate == 0.0 or not training:
        return x
    keep = x.new_empty((x.shape[0], 1)).bernoulli_(1 - rate)
    return x * keep / (1 - rate)


class Block(nn.Module):
    def __init__(self, rate):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.rate = rate

    def forward(self, x):
        return x + drop_path(self.proj(x), self.rate, self.training)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        rates = torch.linspace(0, 0.2, 2).tolist()
        self.blocks = nn.Sequential(*[Block(rate) for rate in rates])

    def forward(self, x):
        return self.blocks(x)


def inputs():
    return (torch.randn(2, 4),)
