import torch
from torch import nn

SEEN = []


class Model(nn.Module):
    def forward(self, x):
        SEEN.append(x.relu())
        return x * 2


def inputs():
    return (torch.randn(2, 4),)
