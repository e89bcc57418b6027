import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("width", torch.tensor(3))

    def forward(self, x):
        return x.relu()[:, : self.width]


def inputs():
    return (torch.randn(2, 4),)
