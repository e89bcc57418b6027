"""Module.apply runs a function that tests each weight."""

import torch
from torch import nn


def check(module):
    if isinstance(module, nn.Linear) and module.weight.norm() > 100:
        raise ValueError("diverged")


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        self.apply(check)
        return self.proj(x)


def inputs():
    return (torch.randn(4, 4),)
