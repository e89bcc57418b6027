import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(2, 4, 8, stride=8)

    def forward(self, x):
        return self.conv(F.pad(x, (0, -x.size(-1) % 8)))


export(Net().eval(), (torch.randn(2, 2, 35),), dynamic_shapes=({2: Dim.AUTO},))
