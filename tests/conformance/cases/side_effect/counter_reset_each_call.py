"""A cursor on the module starts from zero in every call."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.cursor = 0

    def forward(self, x):
        self.cursor = 0
        for _ in range(2):
            x = torch.roll(x, self.cursor, 1)
            self.cursor += 1
        return x


def inputs():
    return (torch.randn(2, 4),)
