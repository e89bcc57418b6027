"""A submodule was compiled with torch.jit.script."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = torch.jit.script(nn.Linear(4, 4))

    def forward(self, x):
        return self.head(x) + 1


def inputs():
    return (torch.randn(4, 4),)
