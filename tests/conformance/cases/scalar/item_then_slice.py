"""A number read from a tensor ends a slice."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, lengths):
        longest = torch.max(lengths).item()
        trimmed = x[:, :longest]
        return trimmed.sum(1)


def inputs():
    return torch.randn(3, 6), torch.randint(2, 6, (3,))
