import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        top, left = (x.size(2) - 8) // 2, (x.size(3) - 8) // 2
        return x[:, :, top : top + 8, left : left + 8]


export(Net(), (torch.randn(1, 3, 16, 20),), dynamic_shapes=({2: Dim.AUTO, 3: Dim.AUTO},))
