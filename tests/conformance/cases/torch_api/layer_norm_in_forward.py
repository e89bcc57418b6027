"""A layer with parameters is built in forward."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        return nn.LayerNorm(4)(hidden)


def inputs():
    return (torch.randn(2, 4),)
