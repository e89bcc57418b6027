"""A BatchNorm subclass tests a buffer that it inherits."""

import torch
from torch import nn


class Norm(nn.BatchNorm1d):
    def forward(self, x):
        self.num_batches_tracked += 1
        if self.num_batches_tracked > 100:
            return x
        return x - self.running_mean


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = Norm(4)

    def forward(self, x):
        return self.norm(x)


def inputs():
    return (torch.randn(4, 4),)
