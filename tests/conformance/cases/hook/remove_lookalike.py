"""remove() is called on a local list."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        dims = [0, 1]
        dims.remove(0)
        return torch.sum(x, dim=dims)


def inputs():
    return (torch.randn(2, 4),)
