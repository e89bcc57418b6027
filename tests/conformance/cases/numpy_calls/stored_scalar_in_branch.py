"""A drop rate taken from np.linspace is a numpy scalar, and is tested."""

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.drop_rate = np.linspace(0, 0.2, 3)[1]

    def forward(self, x):
        if self.drop_rate > 0:
            x = torch.relu(x)
        return x + 1


def inputs():
    return (torch.randn(2, 4),)
