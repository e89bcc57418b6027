import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        best = x.sum(1).argmax().item()
        return x[best] * 2


def inputs():
    return (torch.randn(2, 4),)
