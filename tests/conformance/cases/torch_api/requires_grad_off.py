import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = x.relu().detach()
        hidden.requires_grad_(False)
        return hidden * 2


def inputs():
    return (torch.randn(2, 4),)
