"""A tensor is formatted only in an error that a size check never raises."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        if hidden.dim() != 2:
            raise ValueError(f"expected a matrix, got {hidden} with peak {hidden.max().item()}")
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
