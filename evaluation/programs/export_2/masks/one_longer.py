import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, mask):
        start = x.new_zeros(x.size(0), 1, x.size(2))
        return torch.cat([start, x], 1) * mask[..., None]


time = Dim("time", max=100)
export(Net(), (torch.randn(2, 7, 4), torch.ones(2, 8)), dynamic_shapes=({1: time}, {1: time + 1}))
