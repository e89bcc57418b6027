import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, wave):
        return wave.unfold(1, 8, 4).square().mean(-1)


export(Net(), (torch.randn(2, 40),), dynamic_shapes=({1: Dim("samples", min=4, max=4000)},))
