"""A chained comparison of a size is decided while tracing."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        if 1 < hidden.size(1) <= 64:
            hidden = hidden.softmax(-1)
        return hidden


def inputs():
    return (torch.randn(2, 4),)
