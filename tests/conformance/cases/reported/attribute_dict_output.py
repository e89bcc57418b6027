"""A dict subclass serves a tensor as an attribute, and it is tested."""

import torch
from torch import nn


class Output(dict):
    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Model(nn.Module):
    def forward(self, x):
        out = Output(score=x.mean())
        if out.score > 0:
            return x + 1
        return x


def inputs():
    return (torch.randn(4, 4),)
