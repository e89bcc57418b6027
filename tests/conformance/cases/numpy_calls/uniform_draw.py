import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x.relu() * np.random.uniform(0, 1)


def inputs():
    return (torch.randn(2, 4),)
