"""allow_in_graph cannot hide a branch on a tensor."""

import torch
from torch import nn


@torch.compiler.allow_in_graph
def limit(x):
    if x.abs().max() > 1:
        return x / 2
    return x * 1


class Model(nn.Module):
    def forward(self, x):
        return limit(torch.relu(x)) + 1


def inputs():
    return (torch.randn(2, 4),)
