"""A layer runs inside warnings.catch_warnings."""

import warnings

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        with warnings.catch_warnings():
            hidden = self.proj(x)
        return hidden.relu()


def inputs():
    return (torch.randn(2, 4),)
