"""A handle is removed only by a method that forward never calls."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.handle = self.proj.register_forward_hook(lambda module, args, out: out * 2)

    def close(self):
        self.handle.remove()

    def forward(self, x):
        return self.proj(x).relu()


def inputs():
    return (torch.randn(2, 4),)
