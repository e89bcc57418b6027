"""A count in a dict on the module grows with every call."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.stats = {"calls": 0}

    def forward(self, x):
        self.stats["calls"] += 1
        return torch.relu(x) / self.stats["calls"]


def inputs():
    return (torch.randn(2, 4),)
