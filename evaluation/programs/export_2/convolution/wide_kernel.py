import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(2, 4, 9)

    def forward(self, x):
        return self.conv(x).amax(-1)


export(Net().eval(), (torch.randn(2, 2, 40),), dynamic_shapes=({2: Dim("time", min=4, max=400)},))
