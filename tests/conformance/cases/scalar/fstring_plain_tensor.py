import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        label = f"loss {x.mean()}"
        return x * 2, label


def inputs():
    return (torch.randn(2, 4),)
