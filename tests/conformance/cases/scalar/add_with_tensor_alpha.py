"""A tensor is the alpha of add."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, y):
        return x.add(y, alpha=y.mean())


def inputs():
    return (torch.randn(4, 4), torch.randn(4, 4))
