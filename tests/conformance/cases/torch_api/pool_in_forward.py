"""A pooling layer is built in forward from a size."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        pool = nn.AvgPool2d(kernel_size=x.shape[-1] // 2)
        return pool(x)


def inputs():
    return (torch.randn(1, 2, 4, 4),)
