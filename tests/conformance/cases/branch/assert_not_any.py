"""An assert negates a tensor with `not`."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.tanh(x)
        assert not torch.isnan(hidden).any(), "activations diverged"
        return hidden * 2


def inputs():
    return (torch.randn(2, 4),)
