"""The condition is a tensor made from a Python number."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.depth = 3

    def forward(self, x):
        if torch.tensor(self.depth) > 0:
            x = torch.relu(x)
        return x + 1


def inputs():
    return (torch.randn(2, 4),)
