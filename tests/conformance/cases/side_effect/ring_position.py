"""A Python write position wraps around a ring buffer."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.position = 0
        self.register_buffer("ring", torch.zeros(8, 4))

    def forward(self, x):
        self.ring[self.position] = x[0]
        self.position = (self.position + 1) % 8
        return self.ring.mean(0)


def inputs():
    return (torch.randn(4, 4),)
