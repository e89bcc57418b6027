"""A method is disabled."""

import torch
from torch import nn


class Model(nn.Module):
    @torch._dynamo.disable
    def lookup(self, x):
        return x.flip(0)

    def forward(self, x):
        return self.lookup(torch.relu(x)) + 1


def inputs():
    return (torch.randn(2, 4),)
