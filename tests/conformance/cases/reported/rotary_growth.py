"""A rotary table grows when the largest position passes its length."""

import torch
from torch import nn


class Rotary(nn.Module):
    def __init__(self, width, length):
        super().__init__()
        self.length = length
        self.register_buffer("rates", 100.0 ** -torch.linspace(0, 1, width))

    def rates_for(self, positions):
        needed = positions.max() + 1
        if needed > self.length:
            return self.rates * self.length / needed
        return self.rates

    def forward(self, positions):
        return (positions[:, None] * self.rates_for(positions)).cos()


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.rotary = Rotary(4, 16)

    def forward(self, x):
        return x * self.rotary(torch.arange(x.size(0)))


def inputs():
    return (torch.randn(2, 4),)
