import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return x.topk(5, dim=1).values


export(Net().eval(), (torch.randn(2, 9),), dynamic_shapes=({1: Dim("classes", min=6)},))
