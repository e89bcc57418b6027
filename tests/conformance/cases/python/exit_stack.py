"""An ExitStack enters a grad mode."""

import contextlib

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        with contextlib.ExitStack() as stack:
            stack.enter_context(torch.no_grad())
            return x * 2


def inputs():
    return (torch.randn(4, 4),)
