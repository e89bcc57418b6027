"""A stored numpy permutation indexes a tensor."""

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.order = np.array([2, 0, 3, 1])

    def forward(self, x):
        return torch.relu(x)[:, self.order]


def inputs():
    return (torch.randn(2, 4),)
