import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return x[:, -1, :] + x[:, 0]


export(
    Net().eval(), (torch.randn(2, 10, 8),), dynamic_shapes=({0: Dim("batch"), 1: Dim("length")},)
)
