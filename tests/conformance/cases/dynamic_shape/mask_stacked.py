"""Stacked comparisons select elements."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        keep = torch.stack([x[0] > 0, x[1] > 0])
        return x[:2][keep]


def inputs():
    return (torch.randn(4, 4),)
