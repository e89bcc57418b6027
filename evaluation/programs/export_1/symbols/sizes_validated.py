import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        if any(type(each) is not int for each in x.shape):
            raise ValueError("sizes")
        return x + 1


export(Net().eval(), (torch.randn(5, 3),), dynamic_shapes=({0: Dim.DYNAMIC},))
