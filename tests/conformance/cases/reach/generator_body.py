"""The break is inside a generator that forward drains."""

import torch
from torch import nn


def scaled_rows(x):
    for row in x:
        yield row / row.abs().max().item()


class Model(nn.Module):
    def forward(self, x):
        return torch.stack(list(scaled_rows(torch.tanh(x))))


def inputs():
    return (torch.randn(2, 4),)
