"""A router's choice indexes a ModuleList."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.experts = nn.ModuleList(nn.Linear(4, 4) for _ in range(4))

    def forward(self, x):
        choice = torch.argmax(x.mean(0))
        return self.experts[choice](x)


def inputs():
    return (torch.randn(2, 4),)
