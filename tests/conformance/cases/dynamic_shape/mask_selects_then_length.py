"""The length of a selection is tested."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.tanh(x)
        kept = hidden[hidden > -0.9]
        if len(kept) == 0:
            return hidden.sum()
        return kept.mean()


def inputs():
    return (torch.randn(2, 4),)
