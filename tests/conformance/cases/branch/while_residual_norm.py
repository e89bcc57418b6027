"""A while loop runs until a residual is small."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        residual = torch.abs(x) + 1
        while residual.max() > 0.9:
            residual = residual * 0.25
        return residual


def inputs():
    return (torch.randn(2, 4),)
