"""A scalar tensor is converted to look up a dict of integers."""

import torch
from torch import nn

GAINS = {0: 1.0, 1: 0.5}


class Model(nn.Module):
    def forward(self, x):
        label = torch.argmax(x.sum(dim=1))
        return x * GAINS[int(label)]


def inputs():
    return (torch.randn(2, 4),)
