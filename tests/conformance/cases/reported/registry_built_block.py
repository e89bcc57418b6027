"""A block is built from a registry that a decorator fills."""

import torch
from torch import nn

BLOCKS = {}


def register(cls):
    BLOCKS[cls.__name__] = cls
    return cls


@register
class Gate(nn.Module):
    def pick(self, h):
        return h if h.sum() > 0 else -h


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.block = BLOCKS["Gate"]()

    def forward(self, x):
        return self.block.pick(x * 2)


def inputs():
    return (torch.randn(4, 4),)
