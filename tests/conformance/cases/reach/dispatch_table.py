"""A function is picked from a dict by a setting."""

import torch
from torch import nn


def by_peak(x):
    return x / x.abs().max().item()


def by_norm(x):
    return x / x.norm()


SCALERS = {"peak": by_peak, "norm": by_norm}


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.scaler = SCALERS["peak"]

    def forward(self, x):
        return self.scaler(torch.tanh(x))


def inputs():
    return (torch.randn(2, 4),)
