"""The last operand of `or` is returned without being tested."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = None

    def forward(self, x):
        gain = self.gain or torch.std(x)
        return x * gain


def inputs():
    return (torch.randn(2, 4),)
