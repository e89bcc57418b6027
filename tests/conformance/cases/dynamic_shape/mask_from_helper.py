"""The mask comes back from a helper."""

import torch
from torch import nn


def padding_mask(lengths, width):
    return torch.arange(width)[None] < lengths[:, None]


class Model(nn.Module):
    def forward(self, x, lengths):
        return x[padding_mask(lengths, x.size(1))].sum()


def inputs():
    return torch.randn(3, 6), torch.randint(2, 6, (3,))
