"""A plain tensor attribute is replaced by its moving average."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.average = torch.zeros(4)

    def forward(self, x):
        self.average = 0.9 * self.average + 0.1 * torch.mean(x, 0)
        return x - self.average


def inputs():
    return (torch.randn(2, 4),)
