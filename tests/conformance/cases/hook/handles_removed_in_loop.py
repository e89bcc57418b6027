"""Handles gathered at construction are removed in forward."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
        self.handles = [
            layer.register_forward_hook(lambda module, args, out: out * 2) for layer in self.layers
        ]

    def forward(self, x):
        out = self.layers(x)
        for handle in self.handles:
            handle.remove()
        return out


def inputs():
    return (torch.randn(2, 4),)
