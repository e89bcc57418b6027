"""A stored torch.Generator is passed to a random op."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.generator = torch.Generator()

    def forward(self, x):
        return x + torch.randn(4, 4, generator=self.generator)


def inputs():
    return (torch.randn(4, 4),)
