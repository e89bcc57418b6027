"""A number is compared only where it is known not to be a tensor."""

import torch
from torch import nn


def rescale(x, factor):
    if isinstance(factor, torch.Tensor):
        return x * factor.clamp(min=0)
    return x * factor if factor > 0 else x


class Model(nn.Module):
    def forward(self, x):
        return rescale(x, torch.mean(x)) + rescale(x, 2.0)


def inputs():
    return (torch.randn(2, 4),)
