import torch
from torch import nn

KINDS = {"a", "b"}


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.kind = "a"

    def forward(self, x):
        return x.relu() if self.kind in KINDS else x


def inputs():
    return (torch.randn(2, 4),)
