import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.width = np.prod((2, 4))

    def forward(self, x):
        return x.relu().view(-1, self.width)


def inputs():
    return (torch.randn(2, 4),)
