"""new_tensor is given a list of zero-dimensional tensors."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x.new_tensor([x.min(), x.max()])


def inputs():
    return (torch.randn(4, 4),)
