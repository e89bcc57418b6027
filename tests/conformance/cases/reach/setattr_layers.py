"""Helpers are stored and fetched under formatted names."""

import torch
from torch import nn


class Stage:
    def run(self, h):
        return h if h.mean() > 0 else -h


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        for i in range(2):
            setattr(self, f"stage{i}", Stage())

    def forward(self, x):
        for i in range(2):
            x = getattr(self, f"stage{i}").run(x * 2)
        return x


def inputs():
    return (torch.randn(4, 4),)
