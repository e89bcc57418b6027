import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.shuffle = nn.Conv2d(3, 12, 3, padding=1), nn.PixelShuffle(2)

    def forward(self, x):
        return self.shuffle(self.conv(x)) + F.interpolate(x, scale_factor=2, mode="bilinear")


export(
    Net().eval(),
    (torch.randn(1, 3, 8, 10),),
    dynamic_shapes=({2: Dim("h"), 3: Dim("w")},),
    strict=True,
)
