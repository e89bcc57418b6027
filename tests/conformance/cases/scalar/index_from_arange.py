import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        for row in torch.arange(2):
            x = x + x[row]
        return x


def inputs():
    return (torch.randn(2, 4),)
