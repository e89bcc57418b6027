"""int() rounds a quotient of settings, in which no size takes part."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.width = 8
        self.heads = 2

    def forward(self, x):
        return x.reshape(x.size(0), self.heads, int(self.width / self.heads)).mean(1)


def inputs():
    return (torch.randn(2, 8),)


def other_inputs():
    return (torch.randn(3, 8),)
