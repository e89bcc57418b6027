"""A loop iterates over the result of nonzero."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        total = torch.zeros(4)
        for index in torch.nonzero(x.sum(1) > -9):
            total = total + x[index].sum(0)
        return total


def inputs():
    return (torch.randn(2, 4),)
