"""A tensor is indexed with a tensor that has no dimensions."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        best = torch.argmax(x.sum(dim=1))
        return x[best] * 2


def inputs():
    return (torch.randn(2, 4),)
