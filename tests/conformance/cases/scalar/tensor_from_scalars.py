"""torch.tensor is given a list of scalar tensors."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        moments = torch.tensor([torch.mean(x), torch.std(x)])
        return x * moments.sum()


def inputs():
    return (torch.randn(2, 4),)
