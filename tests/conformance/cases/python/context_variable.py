"""A context variable is read."""

import contextvars

import torch
from torch import nn

SCALE = contextvars.ContextVar("scale", default=2)


class Model(nn.Module):
    def forward(self, x):
        return x * SCALE.get()


def inputs():
    return (torch.randn(4, 4),)
