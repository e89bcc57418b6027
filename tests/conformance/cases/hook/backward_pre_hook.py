"""A layer has a full backward pre-hook."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.proj.register_full_backward_pre_hook(lambda module, grads: grads)

    def forward(self, x):
        return self.proj(torch.tanh(x)).relu()


def inputs():
    return (torch.randn(2, 4),)
