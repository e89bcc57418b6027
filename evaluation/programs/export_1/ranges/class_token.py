import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.token = nn.Parameter(torch.randn(1, 1, 8))

    def forward(self, x):
        h = torch.cat([self.token.expand(x.shape[0], -1, -1), x], 1)
        return h[:, 1:].mean(1) + h[:, 0]


export(
    Net().eval(), (torch.randn(2, 10, 8),), dynamic_shapes=({0: Dim("batch"), 1: Dim("length")},)
)
