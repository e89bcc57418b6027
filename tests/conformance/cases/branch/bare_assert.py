"""An assert on a tensor has no message."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        scale = torch.exp(x)
        assert torch.isfinite(scale).all()
        return x / scale


def inputs():
    return (torch.randn(2, 4),)
