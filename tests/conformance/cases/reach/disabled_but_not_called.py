"""A disabled method is never called from forward."""

import torch
from torch import nn


class Model(nn.Module):
    @torch.compiler.disable
    def summary(self, x):
        return x.mean().item()

    def forward(self, x):
        return torch.relu(x) + 1


def inputs():
    return (torch.randn(2, 4),)
