"""The result of _shape_as_tensor is used as a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        extent = torch._shape_as_tensor(x).float()
        return x / extent.prod()


def inputs():
    return (torch.randn(4, 4),)
