import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.norm = nn.Linear(4, 6), nn.BatchNorm1d(10)

    def forward(self, x):
        return self.norm(self.embed(x))


export(Net().eval(), (torch.randn(2, 10, 4),), dynamic_shapes=({1: Dim("time")},))
