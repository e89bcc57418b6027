import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(3, 4, 3, padding=1), nn.LayerNorm([4, 8, 8])

    def forward(self, x):
        return self.norm(self.conv(x))


export(Net().eval(), (torch.randn(2, 3, 8, 8),), dynamic_shapes=({2: Dim.DYNAMIC, 3: Dim.DYNAMIC},))
