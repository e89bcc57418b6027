import collections

import torch
from torch import nn
from torch.export import Dim, export

Pair = collections.namedtuple("Pair", "a b")


class Net(nn.Module):
    def forward(self, x):
        return Pair(x, x + 1)


export(Net().eval(), (torch.randn(5, 3),), dynamic_shapes=({0: Dim.DYNAMIC},))
