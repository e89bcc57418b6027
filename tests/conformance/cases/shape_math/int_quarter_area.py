"""A reshape takes int() of an area divided by four."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        b, h, w = x.shape
        return x.reshape(b, int(h * w / 4), 4).mean(-1)


def inputs():
    return (torch.randn(2, 4, 6),)


def other_inputs():
    return (torch.randn(3, 8, 10),)
