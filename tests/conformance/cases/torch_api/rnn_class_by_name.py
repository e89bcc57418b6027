"""A recurrent layer's class is looked up by name."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = getattr(nn, "lstm".upper())(4, 4)

    def forward(self, x):
        return self.rnn(x)[0]


def inputs():
    return (torch.randn(4, 4),)
