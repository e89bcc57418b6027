"""The branch is in a function handed to checkpoint."""

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def block(self, x):
        hidden = self.proj(x)
        return hidden / 2 if hidden.abs().max() > 1 else hidden

    def forward(self, x):
        return checkpoint(self.block, torch.relu(x), use_reentrant=False)


def inputs():
    return (torch.randn(2, 4),)
