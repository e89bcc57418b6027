import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return x / x.shape[0] ** 0.5


export(Net().eval(), (torch.randn(5, 3),), dynamic_shapes=({0: Dim.DYNAMIC},))
