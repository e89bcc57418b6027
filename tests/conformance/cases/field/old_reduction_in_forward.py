"""A loss is built in forward with size_average."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        criterion = nn.MSELoss(size_average=False)
        return criterion(x, x.relu())


def inputs():
    return (torch.randn(4, 4),)
