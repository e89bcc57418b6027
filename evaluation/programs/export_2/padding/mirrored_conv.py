import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 4, 7, padding=3, padding_mode="reflect")

    def forward(self, x):
        return self.conv(x)


export(Net().eval(), (torch.randn(1, 3, 12, 14),), dynamic_shapes=({2: Dim("h"), 3: Dim("w")},))
