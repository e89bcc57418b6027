"""torch.cond chooses between two functions on a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return torch.cond(torch.sum(x) > 0, lambda t: t.cos(), lambda t: t.sin(), (x,))


def inputs():
    return (torch.randn(2, 4),)
