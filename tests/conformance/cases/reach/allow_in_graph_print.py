"""allow_in_graph hides a print from Dynamo."""

import torch
from torch import nn


@torch.compiler.allow_in_graph
def traced_later(x):
    print("running the fused path")
    return torch.relu(x)


class Model(nn.Module):
    def forward(self, x):
        return traced_later(x) + 1


def inputs():
    return (torch.randn(2, 4),)
