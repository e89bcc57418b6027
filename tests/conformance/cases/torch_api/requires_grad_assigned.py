"""requires_grad is set by assignment."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        points = torch.tanh(x).detach()
        points.requires_grad = True
        return self.proj(points)


def inputs():
    return (torch.randn(2, 4),)
