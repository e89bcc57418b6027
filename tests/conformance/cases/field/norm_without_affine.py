"""A layer norm without weights is built in forward."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        norm = nn.LayerNorm(4, elementwise_affine=False)
        return norm(x)


def inputs():
    return (torch.randn(4, 4),)
