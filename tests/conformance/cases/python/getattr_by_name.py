"""Numbered layers are fetched with getattr and an f-string."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer0 = nn.Linear(4, 4)
        self.layer1 = nn.Linear(4, 4)

    def forward(self, x):
        for index in range(2):
            x = getattr(self, f"layer{index}")(x)
        return x


def inputs():
    return (torch.randn(2, 4),)
