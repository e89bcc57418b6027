import torch
from torch import nn
from torch.export import Dim, export


def pair(size):
    return (size, size) if isinstance(size, int) else tuple(size)


class Net(nn.Module):
    def forward(self, x):
        h, w = pair(x.shape[0])
        return x.new_zeros(h, w)


export(Net().eval(), (torch.randn(5, 3),), dynamic_shapes=({0: Dim.DYNAMIC},))
