import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, tokens):
        b, n, c = tokens.shape
        side = int(n**0.5)
        return tokens.transpose(1, 2).reshape(b, c, side, side)


export(Net(), (torch.randn(2, 16, 8),), dynamic_shapes=({1: Dim("tokens")},))
