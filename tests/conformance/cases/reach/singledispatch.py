"""The overload registered for tensors branches on a value."""

import functools

import torch
from torch import nn


@functools.singledispatch
def size_of(value):
    return value


@size_of.register(torch.Tensor)
def _(value):
    return 1 if value.sum() > 0 else 2


class Model(nn.Module):
    def forward(self, x):
        return x * size_of(x)


def inputs():
    return (torch.randn(4, 4),)
