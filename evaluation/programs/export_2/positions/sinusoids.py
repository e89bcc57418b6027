import math

import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        _, t, d = x.shape
        rates = torch.exp(torch.arange(0, d, 2) * (-math.log(10000.0) / d))
        angles = torch.arange(t).unsqueeze(1) * rates
        table = torch.zeros(t, d)
        table[:, 0::2] = angles.sin()
        table[:, 1::2] = angles.cos()
        return x + table


export(Net(), (torch.randn(2, 7, 8),), dynamic_shapes=({1: Dim("time")},))
