import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x * 2 if x.argmax() in [0, 1] else x


def inputs():
    return (torch.randn(2, 4),)
