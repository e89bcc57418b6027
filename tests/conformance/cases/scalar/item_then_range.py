"""A number read from a tensor counts a loop."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        rounds = torch.sum(x[0] > -9).item()
        for _ in range(rounds):
            x = x.tanh()
        return x


def inputs():
    return (torch.randn(2, 4),)
