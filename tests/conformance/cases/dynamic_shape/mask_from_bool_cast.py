"""A padding mask is cast with bool() and selects tokens."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, attention_mask):
        tokens = torch.tanh(x)[attention_mask.bool()]
        return tokens.sum(0)


def inputs():
    return torch.randn(2, 3, 4), torch.ones(2, 3).tril()
