import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, mask):
        last = mask.sum(1) - 1
        return x[torch.arange(x.size(0)), last]


axes = {0: Dim("batch"), 1: Dim("time")}
export(
    Net(), (torch.randn(3, 7, 4), torch.ones(3, 7, dtype=torch.long)), dynamic_shapes=(axes, axes)
)
