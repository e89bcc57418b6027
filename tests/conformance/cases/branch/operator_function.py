"""A condition compares a tensor through the operator module."""

import operator

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x + 1 if operator.gt(x.sum(), 0) else x


def inputs():
    return (torch.randn(4, 4),)
