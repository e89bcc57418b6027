import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, first):
        out = torch.zeros_like(x)
        out[:, 0] = first
        return out + x


export(Net(), (torch.randn(3, 7, 4), torch.randn(3, 4)), dynamic_shapes=({0: Dim("batch")}, None))
