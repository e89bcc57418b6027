import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, mask):
        if mask.any():
            x = x.masked_fill(mask, 0.0)
        return x


axes = {1: Dim.AUTO}
export(Net(), (torch.randn(2, 7), torch.ones(2, 7, dtype=torch.bool)), dynamic_shapes=(axes, axes))
