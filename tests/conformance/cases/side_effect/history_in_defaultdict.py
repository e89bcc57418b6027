"""A list inside a defaultdict on the module grows on each call."""

import collections

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.history = collections.defaultdict(list)

    def forward(self, x):
        self.history["mean"].append(x.mean())
        return x * 2


def inputs():
    return (torch.randn(4, 4),)
