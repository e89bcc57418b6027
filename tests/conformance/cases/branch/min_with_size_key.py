"""Python's min ranks tensors by a size."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        levels = [torch.relu(x), torch.tanh(x)[:, :2]]
        coarsest = min(levels, key=lambda level: level.shape[-1])
        return coarsest + 1


def inputs():
    return (torch.randn(2, 4),)
