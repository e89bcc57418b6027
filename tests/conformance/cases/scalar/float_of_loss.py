"""float() of a tensor scales the result."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        level = float(torch.square(x).mean())
        return x * level


def inputs():
    return (torch.randn(2, 4),)
