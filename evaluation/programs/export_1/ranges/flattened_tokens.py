import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(8, 3)

    def forward(self, x):
        b, t, c = x.shape
        return self.head(x.view(-1, c)).view(b, t, -1)


export(Net().eval(), (torch.randn(2, 5, 8),), dynamic_shapes=({0: Dim("batch"), 1: Dim("length")},))
