"""A split takes its sections from shapes."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, left, right):
        joined = torch.cat([left, right], dim=1).tanh()
        first, second = joined.split([left.size(1), right.size(1)], dim=1)
        return first.sum(1) - second.sum(1)


def inputs():
    return torch.randn(2, 4), torch.randn(2, 3)
