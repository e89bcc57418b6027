"""A print is behind a constant at module level."""

import torch
from torch import nn

DEBUG = False


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        if DEBUG:
            print(hidden.mean().item())
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
