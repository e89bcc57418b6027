import math

import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return x.new_ones(math.floor(float(x.shape[0]) * 1.5))


export(Net().eval(), (torch.randn(6, 3),), dynamic_shapes=({0: Dim.DYNAMIC},))
