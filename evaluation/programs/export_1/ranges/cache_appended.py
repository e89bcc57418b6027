import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, cache):
        return torch.cat([cache, x], 1).softmax(1)


export(
    Net().eval(),
    (
        torch.randn(2, 3, 8),
        torch.randn(2, 7, 8),
    ),
    dynamic_shapes=({1: Dim("new")}, {1: Dim("past")}),
)
