"""nonstrict_trace hides a print from Dynamo."""

import torch
from torch import nn


@torch._dynamo.nonstrict_trace
def traced_later(x):
    print("running the fused path")
    return torch.relu(x)


class Model(nn.Module):
    def forward(self, x):
        return traced_later(x) + 1


def inputs():
    return (torch.randn(2, 4),)
