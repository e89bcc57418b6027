"""The number of chunks is read from a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        count = (x[0] > -9).sum().item()
        return x.chunk(count)[0]


def inputs():
    return (torch.randn(4, 4),)
