"""A list on the module is replaced before it is filled."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.maps = []

    def forward(self, x):
        self.maps = []
        for _ in range(2):
            x = torch.tanh(x)
            self.maps.append(x)
        return x + self.maps[0]


def inputs():
    return (torch.randn(2, 4),)
