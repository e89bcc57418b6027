import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return F.mse_loss(x[:, :-1], x[:, 1:])


export(Net().eval(), (torch.randn(2, 10, 8),), dynamic_shapes=({1: Dim("length", min=3)},))
