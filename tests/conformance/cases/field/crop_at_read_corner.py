"""Both starts of a crop are read from tensors."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        top = x[0, 0, :4, 0].argmax().item()
        left = x[0, 0, 0, :4].argmax().item()
        return x[..., top : top + 4, left : left + 4].mean(dim=1)


def inputs():
    return (torch.rand(2, 3, 8, 8),)
