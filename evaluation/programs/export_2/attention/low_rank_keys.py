import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.shrink = nn.Parameter(torch.randn(12, 4))

    def forward(self, x):
        keys = torch.einsum("bnd,nk->bkd", x, self.shrink)
        return (x @ keys.transpose(1, 2)).softmax(-1) @ keys


export(Net(), (torch.randn(2, 12, 8),), dynamic_shapes=({1: Dim.DYNAMIC},))
