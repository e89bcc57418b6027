import torch
from torch import nn


class Stats:
    def __init__(self):
        self.calls = 0


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.stats = Stats()

    def forward(self, x):
        self.stats.calls += 1
        return x.relu()


def inputs():
    return (torch.randn(2, 4),)
