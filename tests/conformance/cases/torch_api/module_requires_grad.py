"""A layer is frozen with Module.requires_grad_ in forward."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        self.proj.requires_grad_(False)
        return self.proj(x)


def inputs():
    return (torch.randn(4, 4),)
