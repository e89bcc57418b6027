import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        count = (x > -9).sum()
        return torch.stack([x] * count)


def inputs():
    return (torch.randn(2, 4),)
