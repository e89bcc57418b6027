"""A condition names its tensor with an assignment expression."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        if (peak := torch.abs(x).max()) > 0.1:
            x = x / peak
        return x + 1


def inputs():
    return (torch.randn(2, 4),)
