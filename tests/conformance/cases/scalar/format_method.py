import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        label = "loss {:.3f}".format(x.mean())
        return x * 2, label


def inputs():
    return (torch.randn(2, 4),)
