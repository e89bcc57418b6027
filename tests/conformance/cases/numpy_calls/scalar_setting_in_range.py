import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.depth = np.sum([1, 1])

    def forward(self, x):
        for _ in range(self.depth):
            x = x.tanh()
        return x


def inputs():
    return (torch.randn(2, 4),)
