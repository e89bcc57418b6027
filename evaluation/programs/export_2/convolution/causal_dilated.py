import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.convs = nn.ModuleList(nn.Conv1d(4, 4, 3, dilation=2**n) for n in range(3))

    def forward(self, x):
        for n, conv in enumerate(self.convs):
            x = x + conv(F.pad(x, (2 * 2**n, 0))).tanh()
        return x


export(Net().eval(), (torch.randn(2, 4, 30),), dynamic_shapes=({2: Dim("time")},))
