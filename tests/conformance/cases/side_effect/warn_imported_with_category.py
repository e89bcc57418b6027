"""warn is imported by name and given a category."""

from warnings import warn

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        warn("pass a dict instead", DeprecationWarning, stacklevel=2)
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
