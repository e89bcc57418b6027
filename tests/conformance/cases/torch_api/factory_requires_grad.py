"""torch.zeros is asked for a tensor that requires gradients."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        offset = torch.zeros(4, requires_grad=True)
        return torch.relu(x) + offset


def inputs():
    return (torch.randn(2, 4),)
