"""A break sits where only TorchScript goes."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.exp(x)
        if torch.jit.is_scripting():
            print("scripted", hidden.max().item())
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
