"""A roll is by a random number of places."""

import random

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        shift = random.randint(1, 3)
        return x.roll(shift, 0)


def inputs():
    return (torch.randn(4, 4),)
