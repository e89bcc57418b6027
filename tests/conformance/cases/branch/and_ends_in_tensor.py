"""A flag `and` a tensor gives the tensor, which then feeds torch.where."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.clip = True

    def forward(self, x):
        large = self.clip and torch.abs(x) > 1
        return torch.where(large, x.sign(), x)


def inputs():
    return (torch.randn(2, 4),)
