import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return F.interpolate(x, scale_factor=2).flatten(2)


export(Net().eval(), (torch.randn(2, 3, 4, 6),), dynamic_shapes=({2: Dim("h"), 3: Dim("w")},))
