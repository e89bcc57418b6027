"""The entry of the dict that breaks is not the one picked."""

import torch
from torch import nn


def by_peak(x):
    return x / x.abs().max().item()


def by_norm(x):
    return x / x.norm()


SCALERS = {"peak": by_peak, "norm": by_norm}


class Model(nn.Module):
    def forward(self, x):
        return SCALERS["norm"](torch.tanh(x))


def inputs():
    return (torch.randn(2, 4),)
