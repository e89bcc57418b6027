"""float() and int() convert only strings and settings."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.keep = 2.0

    def forward(self, x):
        scores = torch.tanh(x).masked_fill(x < -3, float("-inf"))
        return scores.topk(int(self.keep)).values


def inputs():
    return (torch.randn(2, 4),)
