"""The k of topk is a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        k = torch.sum(x[0] > 0).clamp(min=1)
        return torch.topk(x, k).values.sum(1)


def inputs():
    return (torch.randn(2, 4),)
