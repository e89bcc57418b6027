"""A tensor with no dimensions picks a column."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        best = torch.argmax(x.sum(dim=0))
        return x[:, best] * 2


def inputs():
    return (torch.randn(2, 4),)
