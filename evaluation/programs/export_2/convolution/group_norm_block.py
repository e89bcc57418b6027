import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.block = nn.Sequential(nn.GroupNorm(2, 4), nn.SiLU(), nn.Conv2d(4, 4, 3, padding=1))

    def forward(self, x):
        return x + self.block(x)


export(
    Net().eval(),
    (torch.randn(2, 4, 8, 10),),
    dynamic_shapes=({0: Dim("batch"), 2: Dim("h"), 3: Dim("w")},),
)
