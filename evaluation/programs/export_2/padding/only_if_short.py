import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        if x.size(1) < 16:
            x = F.pad(x, (0, 16 - x.size(1)))
        return x.cumsum(1)


export(Net(), (torch.randn(2, 20),), dynamic_shapes=({1: Dim("time", max=64)},), strict=True)
