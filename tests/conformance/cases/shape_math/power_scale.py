"""A size raised to -0.5 scales a tensor and is never rounded."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return torch.softmax(x * x.shape[-1] ** -0.5, dim=-1)


def inputs():
    return (torch.randn(2, 8),)


def other_inputs():
    return (torch.randn(3, 12),)
