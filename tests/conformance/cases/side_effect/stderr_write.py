"""A note is written to standard error."""

import sys

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        sys.stderr.write("encoded\n")
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
