"""A decorator's wrapper tests the result of forward."""

import functools

import torch
from torch import nn


def finite(method):
    @functools.wraps(method)
    def wrapper(*args, **kwargs):
        result = method(*args, **kwargs)
        if not result.isfinite().all():
            raise FloatingPointError(method.__name__)
        return result

    return wrapper


class Model(nn.Module):
    @finite
    def forward(self, x):
        return torch.relu(x) + 1


def inputs():
    return (torch.randn(2, 4),)
