"""A number read from a tensor is tested two lines later."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        active = torch.sum(x > 0).item()
        hidden = x.tanh()
        if active > 2:
            hidden = hidden / 2
        return hidden


def inputs():
    return (torch.randn(2, 4),)
