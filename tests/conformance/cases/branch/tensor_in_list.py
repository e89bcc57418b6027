"""A scalar tensor is looked for in a list of numbers."""

import torch
from torch import nn

STOP_TOKENS = [0, 2]


class Model(nn.Module):
    def forward(self, x):
        token = torch.argmax(x[0])
        if token in STOP_TOKENS:
            return x * 0
        return x + 1


def inputs():
    return (torch.randn(2, 4),)
