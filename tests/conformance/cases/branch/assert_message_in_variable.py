"""An assert on a tensor takes its message from a global."""

import torch
from torch import nn

MESSAGE = "weights must be positive"


class Model(nn.Module):
    def forward(self, x):
        weights = torch.exp(x)
        assert (weights > 0).all(), MESSAGE
        return weights / weights.sum()


def inputs():
    return (torch.randn(2, 4),)
