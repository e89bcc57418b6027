"""The grad_fn of an activation is read."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        h = self.proj(x)
        return h * 2 if h.grad_fn is not None else h


def inputs():
    return (torch.randn(4, 4),)
