"""A condition compares the result of a numpy function of settings."""

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.kernel = (3, 3)

    def forward(self, x):
        if np.prod(self.kernel) > 1:
            x = torch.relu(x)
        return x + 1


def inputs():
    return (torch.randn(2, 4),)
