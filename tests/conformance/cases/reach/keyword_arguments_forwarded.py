"""A tensor reaches the branch through **kwargs."""

import torch
from torch import nn


def shift(x, offset=0):
    return x + offset if offset > 0 else x


def apply(function, x, **options):
    return function(x, **options)


class Model(nn.Module):
    def forward(self, x):
        return apply(shift, x, offset=torch.mean(x))


def inputs():
    return (torch.randn(2, 4),)
