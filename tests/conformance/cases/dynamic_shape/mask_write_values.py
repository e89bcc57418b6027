"""A mask write scatters one value for each selected row."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, tokens, patches):
        merged = torch.tanh(tokens)
        slots = torch.arange(tokens.size(0)) % 2 == 0
        merged[slots] = patches
        return merged


def inputs():
    return torch.randn(4, 3), torch.randn(2, 3)
