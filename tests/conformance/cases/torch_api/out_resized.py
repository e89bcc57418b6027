"""An empty tensor is resized by being passed as out."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        out = torch.empty(0)
        torch.add(x, 1, out=out)
        return out


def inputs():
    return (torch.randn(4, 4),)
