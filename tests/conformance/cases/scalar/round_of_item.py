import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x * round(x.abs().max().item())


def inputs():
    return (torch.randn(2, 4),)
