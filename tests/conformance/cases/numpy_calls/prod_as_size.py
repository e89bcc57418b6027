import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x.relu().view(np.prod(x.shape))


def inputs():
    return (torch.randn(2, 4),)
