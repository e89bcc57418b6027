import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        if np.random.rand() < 0.5:
            x = x * 2
        return x.relu()


def inputs():
    return (torch.randn(2, 4),)
