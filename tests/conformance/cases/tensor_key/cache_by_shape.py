"""A cache on the module is keyed by a size, so it fills once."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.tables = {}

    def forward(self, x):
        width = x.shape[-1]
        if width not in self.tables:
            self.tables[width] = torch.arange(width).sin()
        return x + self.tables[width]


def inputs():
    return (torch.randn(2, 4),)
