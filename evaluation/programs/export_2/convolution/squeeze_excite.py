import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 8, 3, padding=1)
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(8, 8, 1), nn.Sigmoid())

    def forward(self, x):
        y = F.silu(self.conv(x))
        return y * self.gate(y)


axes = {0: Dim("batch"), 2: Dim("height", min=8), 3: Dim("width", min=8)}
export(Net().eval(), (torch.randn(2, 3, 16, 20),), dynamic_shapes=(axes,))
