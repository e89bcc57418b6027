"""A mask is gathered, rolled and repeated before it selects."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, ids):
        keep = (x[0] > 0).gather(0, ids).roll(1).repeat(1)
        return x[keep]


def inputs():
    return (torch.randn(4, 4), torch.tensor([0, 2, 1, 2]))
