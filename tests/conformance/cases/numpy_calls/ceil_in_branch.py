import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        if np.ceil(x.shape[1] / 3) > 1:
            x = x * 2
        return x.relu()


def inputs():
    return (torch.randn(2, 4),)
