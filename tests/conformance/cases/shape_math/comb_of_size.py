"""math.comb counts the pairs in a batch."""

import math

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x / math.comb(x.size(0), 2)


def inputs():
    return (torch.randn(4, 4),)


def other_inputs():
    return (torch.randn(6, 4),)
