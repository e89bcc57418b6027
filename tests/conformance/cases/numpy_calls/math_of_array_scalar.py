import math

import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x.relu() * math.ceil(np.log2(8))


def inputs():
    return (torch.randn(2, 4),)
