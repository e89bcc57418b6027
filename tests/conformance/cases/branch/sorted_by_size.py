"""Tensors are sorted by their width."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        levels = [torch.relu(x), torch.tanh(x)[:, :2]]
        return torch.cat(sorted(levels, key=lambda level: level.size(1)), dim=1)


def inputs():
    return (torch.randn(2, 4),)
