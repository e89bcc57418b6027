"""A float on the module decays with every call."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.temperature = 2.0

    def forward(self, x):
        self.temperature *= 0.9
        return torch.softmax(x / self.temperature, dim=-1)


def inputs():
    return (torch.randn(2, 4),)
