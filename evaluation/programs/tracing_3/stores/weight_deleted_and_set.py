import torch
from torch import nn

layer = nn.Linear(4, 4)
raw = layer.weight


@torch.compile(fullgraph=True)
def f(x):
    del layer.weight
    layer.weight = raw * 2
    return layer(x)


f(torch.randn(3, 4))
