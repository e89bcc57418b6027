"""The handle of a parameter's hook is stored on the module."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        self.handle = self.proj.weight.register_hook(lambda grad: grad * 0.5)
        return self.proj(x)


def inputs():
    return (torch.randn(2, 4),)
