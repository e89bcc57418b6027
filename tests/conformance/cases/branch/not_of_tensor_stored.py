"""`not` of a tensor is stored and multiplied, with no if statement."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        empty = not torch.any(x > 0)
        return x + empty


def inputs():
    return (torch.randn(2, 4),)
