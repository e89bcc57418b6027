"""tensor_split takes its cut points from a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, lengths):
        return x.tensor_split(lengths.cumsum(0))[0]


def inputs():
    return (torch.randn(4, 4), torch.tensor([4, 3, 2, 2]))
