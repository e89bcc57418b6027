"""forward seeds torch's generator."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        torch.manual_seed(0)
        return hidden + torch.randn_like(hidden)


def inputs():
    return (torch.randn(2, 4),)
