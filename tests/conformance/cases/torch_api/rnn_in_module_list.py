"""Recurrent layers are held in a ModuleList."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(nn.RNN(4, 4) for _ in range(2))

    def forward(self, x):
        for layer in self.layers:
            x, _ = layer(x)
        return x


def inputs():
    return (torch.randn(2, 4),)
