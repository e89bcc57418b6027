"""Python's any asks whether a tensor is missing."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, bias=None):
        parts = [torch.relu(x), bias]
        if any(part is None for part in parts):
            return parts[0]
        return parts[0] + parts[1]


def inputs():
    return (torch.randn(2, 4),)
