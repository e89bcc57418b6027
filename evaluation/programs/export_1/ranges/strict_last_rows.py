import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return x[2:] * 2


export(Net().eval(), (torch.randn(8, 3),), dynamic_shapes=({0: Dim("batch")},), strict=True)
