import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return x[:, -32:].sum(1)


export(Net().eval(), (torch.randn(2, 40),), dynamic_shapes=({1: Dim("length", max=128)},))
