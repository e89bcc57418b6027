import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        first, _ = (x.sum(1) > 0).tolist()
        return x * first


def inputs():
    return (torch.randn(2, 4),)
