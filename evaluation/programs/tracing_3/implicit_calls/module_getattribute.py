import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = 2

    def __getattribute__(self, name):
        return super().__getattribute__(name)

    def forward(self, x):
        return x * self.scale


torch.compile(Net(), fullgraph=True)(torch.randn(4))
