"""A mask takes its dtype from another through ones_like."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        keep = torch.ones_like(x > 0)
        return x[keep]


def inputs():
    return (torch.randn(4, 4),)
