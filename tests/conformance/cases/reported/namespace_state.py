"""A decoding state in a SimpleNamespace holds a tensor flag."""

import types

import torch
from torch import nn


def start(x):
    return types.SimpleNamespace(hidden=x, done=x.sum() > 0)


class Model(nn.Module):
    def forward(self, x):
        state = start(x)
        return state.hidden if state.done else -state.hidden


def inputs():
    return (torch.randn(4, 4),)
