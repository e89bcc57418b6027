"""A timestep tensor indexes a list of floats."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.rates = [0.1, 0.2, 0.3]

    def forward(self, x, t):
        return x * self.rates[t.long()]


def inputs():
    return (torch.randn(4, 4), torch.tensor(2))
