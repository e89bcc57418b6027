"""A random number only scales a tensor."""

import random

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x * random.uniform(0.5, 1.5)


def inputs():
    return (torch.randn(4, 4),)
