"""A factory is told requires_grad=False."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        offset = torch.ones(4, requires_grad=False)
        return torch.relu(x) + offset


def inputs():
    return (torch.randn(2, 4),)
