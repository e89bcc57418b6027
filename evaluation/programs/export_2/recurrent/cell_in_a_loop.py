import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(8, 6)

    def forward(self, x):
        h = x.new_zeros(x.size(0), 6)
        for step in x.unbind(1):
            h = self.cell(step, h)
        return h


export(Net().eval(), (torch.randn(3, 4, 8),), dynamic_shapes=({0: Dim("batch")},), strict=True)
