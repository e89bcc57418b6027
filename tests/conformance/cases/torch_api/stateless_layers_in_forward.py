"""Layers with no parameters are built in forward."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = nn.ReLU()(x)
        hidden = nn.Dropout(0.1)(hidden)
        return nn.Softmax(dim=-1)(hidden)


def inputs():
    return (torch.randn(2, 4),)
