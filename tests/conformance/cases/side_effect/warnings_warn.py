"""forward raises a warning."""

import warnings

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        warnings.warn("no mask was given", stacklevel=2)
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
