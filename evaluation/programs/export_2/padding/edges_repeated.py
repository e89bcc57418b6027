import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        trend = F.avg_pool1d(F.pad(x, (3, 3), mode="replicate"), 7, stride=1)
        return x - trend, trend


export(Net(), (torch.randn(2, 3, 20),), dynamic_shapes=({0: Dim("batch"), 2: Dim("time")},))
