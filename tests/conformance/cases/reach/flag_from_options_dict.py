"""A check is off because no caller passes its keyword."""

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, **options):
        super().__init__()
        self.check = options.get("check", False)

    def forward(self, x):
        if self.check and x.isnan().any():
            raise ValueError("nan")
        return x * 2


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.block = Block(width=4)

    def forward(self, x):
        return self.block(x)


def inputs():
    return (torch.randn(4, 4),)
