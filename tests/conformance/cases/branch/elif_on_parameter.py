"""Only the elif of a chain reads a tensor, which is a parameter."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.temperature = nn.Parameter(torch.tensor(0.5))

    def forward(self, x):
        if x.dim() == 1:
            x = x[None]
        elif self.temperature < 1:
            x = x / self.temperature
        return x.softmax(-1)


def inputs():
    return (torch.randn(2, 4),)
