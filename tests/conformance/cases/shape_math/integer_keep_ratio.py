"""Three quarters of a size are taken in integers."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, tokens):
        kept = tokens.size(1) * 3 // 4
        return tokens[:, :kept].relu()


def inputs():
    return (torch.randn(2, 8),)


def other_inputs():
    return (torch.randn(3, 12),)
