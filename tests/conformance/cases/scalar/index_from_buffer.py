import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("row", torch.tensor(1))

    def forward(self, x):
        return x.relu()[self.row]


def inputs():
    return (torch.randn(2, 4),)
