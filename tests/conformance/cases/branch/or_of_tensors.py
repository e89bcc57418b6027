"""A zero count is replaced with `or`, which needs the first tensor's truth."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        positives = torch.sum(x > 0)
        divisor = positives or torch.ones((), dtype=torch.long)
        return x / divisor


def inputs():
    return (torch.randn(2, 4),)
