"""add_ is given its factor first, as before torch 1.5."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        total = x.relu()
        return total.add_(0.1, x)


def inputs():
    return (torch.randn(4, 4),)
