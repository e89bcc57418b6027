"""A mask write stores a tensor with no dimensions."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.tanh(x)
        hidden[hidden < 0] = torch.mean(x)
        return hidden * 2


def inputs():
    return (torch.randn(2, 4),)
