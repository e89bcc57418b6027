"""item() reads the square root of a tensor made from a setting."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.head_dim = 16.0

    def forward(self, x):
        scale = torch.sqrt(torch.tensor(self.head_dim)).item()
        return torch.relu(x) / scale


def inputs():
    return (torch.randn(2, 4),)
