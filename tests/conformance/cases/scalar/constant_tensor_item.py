"""item() reads a tensor made from a literal."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        repeats = torch.tensor(3).item()
        return torch.relu(x) * repeats


def inputs():
    return (torch.randn(2, 4),)
