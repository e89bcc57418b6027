import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        out = x.clone()
        out[x > 0] = x.mean()
        return out


def inputs():
    return (torch.randn(2, 4),)
