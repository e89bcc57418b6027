"""Each row is cut to a length taken from a second input."""

import torch
from torch import nn


def pool(rows, lengths):
    return torch.stack([row[:n].mean() for row, n in zip(rows, lengths, strict=True)])


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x, lengths):
        return pool(self.proj(x), lengths)


def inputs():
    return (torch.randn(4, 4), torch.tensor([4, 3, 2, 2]))
