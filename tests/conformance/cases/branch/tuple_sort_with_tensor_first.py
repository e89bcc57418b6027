"""Tuples that start with a tensor are sorted."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        ranked = sorted((row.sum(), i) for i, row in enumerate(x))
        return x[ranked[0][1]]


def inputs():
    return (torch.randn(4, 4),)
