"""Existing layers are wrapped in a Sequential in forward."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        return nn.Sequential(self.proj, nn.Tanh())(x)


def inputs():
    return (torch.randn(2, 4),)
