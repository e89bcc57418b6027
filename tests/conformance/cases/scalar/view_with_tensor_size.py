"""A view takes one of its sizes from a buffer."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("heads", torch.tensor(2))

    def forward(self, x):
        return torch.relu(x).view(x.size(0), self.heads, -1).sum(1)


def inputs():
    return (torch.randn(2, 4),)
