import numpy as np
import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return torch.from_numpy(np.array(x.detach())) + 1


def inputs():
    return (torch.randn(2, 4),)
