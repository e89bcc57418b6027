"""Two lists of tensors are compared for equality."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x + 1 if [x.sum()] == [x.mean()] else x


def inputs():
    return (torch.randn(4, 4),)
