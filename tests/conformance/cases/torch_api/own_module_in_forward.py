"""A project's own module with no parameters is built in forward."""

import torch
from torch import nn


class Swish(nn.Module):
    def forward(self, x):
        return x * torch.sigmoid(x)


class Model(nn.Module):
    def forward(self, x):
        return Swish()(x) + 1


def inputs():
    return (torch.randn(2, 4),)
