"""A printing hook sits on a layer that forward does not call."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.probe = nn.Linear(4, 1)
        self.probe.register_forward_hook(lambda module, args, out: print(out.shape))

    def forward(self, x):
        return self.proj(x).relu()


def inputs():
    return (torch.randn(2, 4),)
