"""The model builds its helper object with checking turned off."""

import torch
from torch import nn


class Normaliser:
    def __init__(self, validate):
        self.validate = validate

    def __call__(self, x):
        if self.validate and torch.isnan(x).any():
            raise ValueError("not a number")
        return x - x.mean()


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.normalise = Normaliser(validate=False)

    def forward(self, x):
        return self.normalise(torch.relu(x))


def inputs():
    return (torch.randn(2, 4),)
