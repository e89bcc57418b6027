import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.ReflectionPad2d(3), nn.Conv2d(3, 4, 7), nn.InstanceNorm2d(4))

    def forward(self, x):
        return self.body(x)


export(
    Net().eval(),
    (torch.randn(1, 3, 20, 24),),
    dynamic_shapes=({2: Dim("h", min=16), 3: Dim("w", min=16)},),
)
