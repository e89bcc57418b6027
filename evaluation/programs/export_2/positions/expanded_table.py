import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Parameter(torch.randn(1, 10, 8))

    def forward(self, x):
        return torch.cat([x, self.table.expand(x.size(0), x.size(1), -1)], -1)


export(Net(), (torch.randn(2, 10, 8),), dynamic_shapes=({0: Dim("batch"), 1: Dim("time")},))
