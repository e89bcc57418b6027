import torch
from torch import nn

layer = nn.Linear(4, 4)
shadow = {p: p.detach().clone() for p in layer.parameters()}


@torch.compile(fullgraph=True)
def f(x):
    return x @ shadow[layer.weight]


f(torch.randn(3, 4))
