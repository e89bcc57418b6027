"""numpy's random number decides whether to flip."""

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        if np.random.rand() < 0.5:
            x = torch.flip(x, [1])
        return x + 1


def inputs():
    return (torch.randn(2, 4),)
