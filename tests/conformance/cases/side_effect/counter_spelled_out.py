"""A count is advanced with a plain assignment, and read with %."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.step = 0

    def forward(self, x):
        self.step = self.step + 1
        return torch.relu(x) if self.step % 100 == 0 else torch.tanh(x)


def inputs():
    return (torch.randn(2, 4),)
