import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = np.sqrt(4)

    def forward(self, x):
        if self.scale > 1:
            x = x / self.scale
        return x.relu()


def inputs():
    return (torch.randn(2, 4),)
