"""list.index looks for a tensor among tensors."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        parts = [x + 1, x + 2]
        sums = [part.sum() for part in parts]
        return parts[sums.index(sums[1])]


def inputs():
    return (torch.randn(4, 4),)
