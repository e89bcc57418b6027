"""A GRU is built, but only another method uses it."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.decoder = nn.GRU(4, 4)

    def decode(self, x):
        return self.decoder(x)[0]

    def forward(self, x):
        return self.proj(x)


def inputs():
    return (torch.randn(2, 4),)
