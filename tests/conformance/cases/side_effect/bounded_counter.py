import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.turn = 0

    def forward(self, x):
        self.turn = (self.turn + 1) % 2
        return x.relu()


def inputs():
    return (torch.randn(2, 4),)
