"""A global set of parameters is asked about one of them."""

import torch
from torch import nn

FROZEN = set()


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        FROZEN.add(self.proj.bias)

    def forward(self, x):
        hidden = self.proj(x)
        return hidden.detach() if self.proj.weight in FROZEN else hidden


def inputs():
    return (torch.randn(2, 4),)
