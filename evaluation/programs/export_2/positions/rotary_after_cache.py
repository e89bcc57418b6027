import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("cos", torch.randn(64, 8))

    def forward(self, x, past):
        start = past.size(1)
        return x * self.cos[start : start + x.size(1)]


shapes = ({1: Dim("new", max=48)}, {1: Dim("past", max=48)})
export(Net(), (torch.randn(2, 3, 8), torch.randn(2, 5, 8)), dynamic_shapes=shapes)
