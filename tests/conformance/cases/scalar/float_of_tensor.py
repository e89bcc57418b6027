import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x * float(x.abs().max())


def inputs():
    return (torch.randn(2, 4),)
