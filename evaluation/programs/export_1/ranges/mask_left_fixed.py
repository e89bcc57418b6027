import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, mask):
        return x * mask[..., None]


export(
    Net().eval(),
    (
        torch.randn(2, 10, 8),
        torch.randn(2, 10),
    ),
    dynamic_shapes=({1: Dim("a")}, None),
)
