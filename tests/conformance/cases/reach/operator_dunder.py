"""An overloaded + tests a tensor."""

import torch
from torch import nn


class Interval:
    def __init__(self, low, high):
        self.low, self.high = low, high

    def __add__(self, other):
        low = self.low if self.low < other.low else other.low
        return Interval(low, self.high + other.high)


class Model(nn.Module):
    def forward(self, x):
        both = Interval(torch.amin(x), torch.amax(x)) + Interval(torch.mean(x), torch.std(x))
        return both.high - both.low


def inputs():
    return (torch.randn(2, 4),)
