import torch
from torch import nn
from torch.export import Dim, export


class Features(list):
    pass


class Net(nn.Module):
    def forward(self, x):
        return Features([x, x + 1])


export(Net().eval(), (torch.randn(5, 3),), dynamic_shapes=({0: Dim.DYNAMIC},))
