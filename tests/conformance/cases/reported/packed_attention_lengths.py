"""Packed attention reads the longest sequence from its offsets."""

import torch
import torch.nn.functional as F
from torch import nn


def describe(keep):
    lengths = keep.sum(-1, dtype=torch.int32)
    offsets = F.pad(lengths.cumsum(0), (1, 0))
    return offsets, lengths.max().item()


class Attention(nn.Module):
    def forward(self, hidden, keep):
        offsets, longest = describe(keep)
        return hidden * offsets[1:, None] / longest


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList([Attention(), Attention()])

    def forward(self, x, keep):
        for block in self.blocks:
            x = block(x, keep=keep)
        return x


def inputs():
    return torch.randn(2, 4), torch.ones(2, 4).tril()
