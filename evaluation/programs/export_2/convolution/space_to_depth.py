import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(12, 4, 1)

    def forward(self, x):
        return self.conv(F.pixel_unshuffle(x, 2))


export(
    Net().eval(),
    (torch.randn(1, 3, 8, 12),),
    dynamic_shapes=({2: Dim("h", min=4), 3: Dim("w", min=4)},),
)
