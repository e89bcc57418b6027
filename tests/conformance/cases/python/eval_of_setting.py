"""An activation is looked up with eval."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.activation = "torch.relu"

    def forward(self, x):
        return eval(self.activation)(x)


def inputs():
    return (torch.randn(4, 4),)
