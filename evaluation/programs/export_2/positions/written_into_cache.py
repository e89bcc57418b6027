import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("cache", torch.zeros(2, 16, 8))

    def forward(self, x):
        self.cache[:, : x.size(1)] = x
        return self.cache.sum(1)


export(Net(), (torch.randn(2, 5, 8),), dynamic_shapes=({1: Dim("time", max=64)},))
