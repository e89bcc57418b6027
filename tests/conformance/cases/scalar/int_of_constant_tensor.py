import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x.relu() * int(torch.tensor(x.shape[1]))


def inputs():
    return (torch.randn(2, 4),)
