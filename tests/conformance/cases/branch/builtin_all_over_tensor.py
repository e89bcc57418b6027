"""Python's all iterates over a boolean vector."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        active = torch.sum(x, dim=1) > -100
        if all(active):
            x = x.relu()
        return x + 1


def inputs():
    return (torch.randn(2, 4),)
