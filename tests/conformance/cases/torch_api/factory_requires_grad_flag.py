import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        return x.relu() + torch.zeros(4, requires_grad=self.training)


def inputs():
    return (torch.randn(2, 4),)
