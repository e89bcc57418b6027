"""Python's max iterates over a vector."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        energies = torch.square(x).sum(dim=1)
        return x / max(energies)


def inputs():
    return (torch.randn(2, 4),)
