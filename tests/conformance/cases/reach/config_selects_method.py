"""A string in a config class selects the pooling that breaks."""

from dataclasses import dataclass

import torch
from torch import nn


@dataclass
class Config:
    pooling: str = "nonzero"


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.config = Config()

    def forward(self, x):
        if self.config.pooling == "mean":
            return torch.mean(x)
        return x[torch.ne(x, 0)].mean()


def inputs():
    return (torch.randn(2, 4),)
