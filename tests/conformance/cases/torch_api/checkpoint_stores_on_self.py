"""A checkpointed block stores an activation on itself."""

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint


class Block(nn.Module):
    def forward(self, x):
        self.last = x.sin()
        return self.last * 2


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.block = Block()

    def forward(self, x):
        return checkpoint(self.block, self.proj(x), use_reentrant=False)


def inputs():
    return (torch.randn(4, 4),)
