import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, memory):
        return (x @ memory.transpose(1, 2)).softmax(-1) @ memory


export(
    Net().eval(),
    (
        torch.randn(2, 10, 8),
        torch.randn(2, 7, 8),
    ),
    dynamic_shapes=({1: Dim("a")}, {1: Dim("b")}),
)
