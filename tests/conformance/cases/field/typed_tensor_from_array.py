"""FloatTensor is given an array that forward makes."""

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        ramp = torch.FloatTensor(np.arange(4))
        return x + ramp


def inputs():
    return (torch.randn(4, 4),)
