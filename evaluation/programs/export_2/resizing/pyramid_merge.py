import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.side = nn.Conv2d(4, 4, 1)

    def forward(self, fine, coarse):
        return self.side(fine) + F.interpolate(coarse, size=fine.shape[-2:], mode="nearest")


axes = {2: Dim.DYNAMIC, 3: Dim.DYNAMIC}
export(
    Net().eval(), (torch.randn(1, 4, 16, 20), torch.randn(1, 4, 8, 10)), dynamic_shapes=(axes, axes)
)
