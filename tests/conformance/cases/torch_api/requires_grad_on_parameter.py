import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        self.proj.weight.requires_grad_(True)
        return self.proj(x)


def inputs():
    return (torch.randn(2, 4),)
