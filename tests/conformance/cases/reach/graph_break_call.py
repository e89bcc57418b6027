"""The graph is split on purpose."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        torch._dynamo.graph_break()
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
