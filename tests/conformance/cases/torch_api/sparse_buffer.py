"""A sparse buffer is multiplied with the input."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("adjacency", torch.eye(4).to_sparse())

    def forward(self, x):
        return self.adjacency @ x


def inputs():
    return (torch.randn(4, 4),)
