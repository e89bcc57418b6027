"""Iterating over a tensor and taking its len need no values."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.tanh(x)
        return sum(row * (index + 1) for index, row in enumerate(hidden)) / len(hidden)


def inputs():
    return (torch.randn(2, 4),)
