"""A while loop halves a tensor until one column is left."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        x = torch.relu(x)
        while x.shape[-1] > 1:
            x = x[:, ::2] + x[:, 1::2]
        return x


def inputs():
    return (torch.randn(2, 4),)
