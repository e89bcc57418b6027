import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("table", torch.randn(100, 8))

    def forward(self, x):
        return x + self.table[: x.size(1)]


export(Net().eval(), (torch.randn(2, 10, 8),), dynamic_shapes=({1: Dim("length")},))
