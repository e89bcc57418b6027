"""forward freezes a layer's parameters by assignment."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        for parameter in self.proj.parameters():
            parameter.requires_grad = False
        return self.proj(x)


def inputs():
    return (torch.randn(2, 4),)
