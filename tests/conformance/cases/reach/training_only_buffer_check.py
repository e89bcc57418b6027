"""A first-batch initialisation tests a buffer while training."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("initialised", torch.zeros(1))
        self.bias = nn.Parameter(torch.zeros(4))

    @torch.no_grad()
    def initialise(self, x):
        if self.initialised.item() == 0:
            self.bias.copy_(-x.mean(0))
            self.initialised.fill_(1)

    def forward(self, x):
        if self.training:
            self.initialise(x)
        return x + self.bias


def inputs():
    return (torch.randn(2, 4),)
