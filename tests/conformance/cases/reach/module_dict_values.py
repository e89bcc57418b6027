"""The branch is in a module that a ModuleDict holds."""

import torch
from torch import nn


class Gate(nn.Module):
    def forward(self, x):
        return x * 2 if torch.mean(x) > 0 else x


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.heads = nn.ModuleDict({"plain": nn.Identity(), "gated": Gate()})

    def forward(self, x):
        return sum(head(x) for head in self.heads.values())


def inputs():
    return (torch.randn(2, 4),)
