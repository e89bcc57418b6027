"""A deque on the module gains an element on each call."""

import collections

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.recent = collections.deque(maxlen=8)

    def forward(self, x):
        self.recent.append(x)
        return torch.stack(list(self.recent)).mean(0)


def inputs():
    return (torch.randn(4, 4),)
