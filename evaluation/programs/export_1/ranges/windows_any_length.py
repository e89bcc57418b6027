import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        b, t, c = x.shape
        return x.view(b, t // 4, 4, c).mean(2)


export(Net().eval(), (torch.randn(2, 16, 8),), dynamic_shapes=({1: Dim("length", min=8)},))
