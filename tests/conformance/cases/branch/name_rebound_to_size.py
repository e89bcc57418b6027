"""A name holds a tensor and then a size, and only the size is tested."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        count = torch.sum(x > 0)
        x = x / (count + 1)
        count = x.shape[0]
        if count > 1:
            x = x - x.mean(0)
        return x


def inputs():
    return (torch.randn(2, 4),)
