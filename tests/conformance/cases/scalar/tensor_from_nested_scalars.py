"""A rotation matrix is built from nested lists of tensors."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        c, s = x[0, 0].cos(), x[0, 0].sin()
        return torch.tensor([[c, -s], [s, c]])


def inputs():
    return (torch.randn(4, 4),)
