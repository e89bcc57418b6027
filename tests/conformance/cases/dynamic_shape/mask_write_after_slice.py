"""A mask write follows a full slice."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.tanh(x)
        hidden[:, hidden.sum(0) < 0] = 0
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
