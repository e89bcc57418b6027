"""clamp and masked_fill accept tensors where numbers are usual."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        limit = torch.std(x)
        return x.clamp(min=-limit, max=limit).masked_fill(x > 2, limit)


def inputs():
    return (torch.randn(2, 4),)
