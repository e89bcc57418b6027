"""A class attribute counts calls."""

import torch
from torch import nn


class Stats:
    calls = 0


class Model(nn.Module):
    def forward(self, x):
        Stats.calls += 1
        return x * 2


def inputs():
    return (torch.randn(4, 4),)
