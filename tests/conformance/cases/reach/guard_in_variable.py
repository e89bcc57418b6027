"""The answer of is_compiling is kept in a variable."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        eager = not torch.compiler.is_compiling()
        hidden = torch.exp(x)
        if eager:
            print("peak", hidden.max().item())
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
