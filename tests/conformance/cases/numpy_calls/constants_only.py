"""Only numpy's constants are used."""

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        angles = torch.tanh(x) * 2 * np.pi
        return angles.masked_fill(angles > 7, -np.inf)[:, np.newaxis]


def inputs():
    return (torch.randn(2, 4),)
