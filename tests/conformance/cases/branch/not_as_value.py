import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        empty = not (x > 0).any()
        return x * empty


def inputs():
    return (torch.randn(2, 4),)
