"""BatchNorm with momentum=None reads its batch count."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm1d(4, momentum=None)

    def forward(self, x):
        return self.norm(x)


def inputs():
    return (torch.randn(4, 4),)
