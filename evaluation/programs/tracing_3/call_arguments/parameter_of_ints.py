import torch
from torch import nn


@torch.compile(fullgraph=True)
def f(x):
    return nn.Parameter(x.long(), requires_grad=False) + 1


f(torch.randn(3, 4))
