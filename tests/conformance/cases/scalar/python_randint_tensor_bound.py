"""A tensor is the upper bound of random.randint."""

import random

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, lengths):
        return lengths + random.randint(0, lengths.max())


def inputs():
    return (torch.tensor([4, 3, 2, 2]),)
