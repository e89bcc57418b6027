import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return F.interpolate(x, scale_factor=0.5, mode="bilinear")


export(Net(), (torch.randn(1, 3, 16, 20),), dynamic_shapes=({2: Dim("h"), 3: Dim("w")},))
