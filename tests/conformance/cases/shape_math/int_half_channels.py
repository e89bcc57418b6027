"""A slice ends at int() of half a size."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        half = int(x.size(1) / 2)
        return x[:, :half].relu()


def inputs():
    return (torch.randn(2, 8),)


def other_inputs():
    return (torch.randn(3, 12),)
