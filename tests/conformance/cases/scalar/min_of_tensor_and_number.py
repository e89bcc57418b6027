import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x / max(x.abs().sum(), 1.0)


def inputs():
    return (torch.randn(2, 4),)
