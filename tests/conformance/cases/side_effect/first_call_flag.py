"""A flag on the module changes once."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.warm = False

    def forward(self, x):
        hidden = torch.relu(x) if self.warm else torch.tanh(x)
        self.warm = True
        return hidden


def inputs():
    return (torch.randn(2, 4),)
