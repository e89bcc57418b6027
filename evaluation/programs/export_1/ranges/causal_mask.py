import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        t = x.size(1)
        mask = torch.ones(t, t, dtype=torch.bool).triu(1)
        return (x @ x.mT).masked_fill(mask, -1e9)


export(Net().eval(), (torch.randn(2, 5, 8),), dynamic_shapes=({1: Dim("length")},))
