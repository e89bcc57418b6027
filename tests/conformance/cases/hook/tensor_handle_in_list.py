"""The handle of an activation's hook is appended to a list on the module."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.handles = []

    def forward(self, x):
        hidden = self.proj(x)
        self.handles.append(hidden.register_hook(lambda grad: grad * 0.5))
        return hidden.relu()


def inputs():
    return (torch.randn(2, 4),)
