"""A size is padded to a power of two with bit_length."""

import torch
import torch.nn.functional as F
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        n = x.shape[-1]
        return F.pad(x, (0, (1 << (n - 1).bit_length()) - n))


def inputs():
    return (torch.randn(2, 6),)


def other_inputs():
    return (torch.randn(3, 11),)
