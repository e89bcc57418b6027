"""Slice bounds come from np.cumsum of settings."""

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.widths = [1, 3]

    def forward(self, x):
        ends = np.cumsum(self.widths)
        return torch.relu(x)[:, ends[0] : ends[1]]


def inputs():
    return (torch.randn(2, 4),)
