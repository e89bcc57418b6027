"""A function disabled without recursion has its callee compiled."""

import torch
from torch import nn


def limit(x):
    return x / 2 if x.abs().max() > 1 else x


@torch.compiler.disable(recursive=False)
def dispatch(x):
    return limit(x)


class Model(nn.Module):
    def forward(self, x):
        return dispatch(torch.relu(x)) + 1


def inputs():
    return (torch.randn(2, 4),)
