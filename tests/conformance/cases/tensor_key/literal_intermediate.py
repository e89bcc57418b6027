"""A local dict literal is keyed by an activation."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        y = torch.relu(x)
        weights = {y: 5}
        return y * weights[y]


def inputs():
    return (torch.randn(2, 4),)
