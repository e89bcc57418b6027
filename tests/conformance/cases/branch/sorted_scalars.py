"""Scalar tensors are sorted with no key."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        losses = [torch.mean(x), torch.std(x), torch.amax(x)]
        return sorted(losses)[1] * x


def inputs():
    return (torch.randn(2, 4),)
