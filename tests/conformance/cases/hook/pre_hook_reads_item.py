"""A pre-hook on the model's own layer reads a scalar from its input."""

import torch
from torch import nn


def rescale(module, args):
    (x,) = args
    return (x / x.abs().max().item(),)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.proj.register_forward_pre_hook(rescale)

    def forward(self, x):
        return self.proj(torch.tanh(x))


def inputs():
    return (torch.randn(2, 4),)
