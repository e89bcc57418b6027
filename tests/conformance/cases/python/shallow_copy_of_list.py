"""A list of tensors is copied shallowly."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        features = [torch.relu(x), torch.tanh(x)]
        pending = features.copy()
        pending.reverse()
        return torch.cat(features + pending, dim=1)


def inputs():
    return (torch.randn(2, 4),)
