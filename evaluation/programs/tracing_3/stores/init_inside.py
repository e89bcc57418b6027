import torch
from torch import nn

layer = nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    nn.init.xavier_uniform_(layer.weight)
    return layer(x)


f(torch.randn(3, 4))
