import collections

import torch
from torch import nn
from torch.export import Dim, export


class Scores(collections.defaultdict):
    pass


class Net(nn.Module):
    def forward(self, x):
        return Scores(list, best=x.max())


export(Net().eval(), (torch.randn(5, 3),), dynamic_shapes=({0: Dim.DYNAMIC},))
