import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(32, 3)

    def forward(self, x):
        return self.head(F.pad(x, (0, 32 - x.size(1))))


export(Net().eval(), (torch.randn(2, 20),), dynamic_shapes=({1: Dim("time", max=30)},))
