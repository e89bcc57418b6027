"""Gradient modes are switched by decorator and by block."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    @torch.no_grad()
    def target(self, x):
        return self.proj(x)

    def forward(self, x):
        with torch.set_grad_enabled(self.training):
            online = self.proj(x.flip(0))
        return online - self.target(x)


def inputs():
    return (torch.randn(2, 4),)
