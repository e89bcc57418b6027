"""Python's min caps a tensor with a number."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        ratio = min(1.0, 2.0 / torch.norm(x))
        return x * ratio


def inputs():
    return (torch.randn(2, 4),)
