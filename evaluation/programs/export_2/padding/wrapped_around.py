import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(2, 2, 9)

    def forward(self, x):
        return self.conv(F.pad(x, (4, 4), mode="circular"))


export(Net().eval(), (torch.randn(2, 2, 20),), dynamic_shapes=({2: Dim("angle")},))
