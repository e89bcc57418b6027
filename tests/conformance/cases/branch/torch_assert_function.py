"""torch._assert checks a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        torch._assert(x.isfinite().all(), "not finite")
        return x * 2


def inputs():
    return (torch.randn(4, 4),)
