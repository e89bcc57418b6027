"""A loop runs a random number of times."""

import random

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        for _ in range(random.randint(1, 3)):
            x = x.tanh()
        return x


def inputs():
    return (torch.randn(4, 4),)
