"""A list of Python booleans selects rows."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x[[True, False, True, False]]


def inputs():
    return (torch.randn(4, 4),)
