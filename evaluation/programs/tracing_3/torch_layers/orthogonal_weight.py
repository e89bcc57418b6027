import torch
from torch import nn

layer = nn.utils.parametrizations.orthogonal(nn.Linear(4, 4))


@torch.compile(fullgraph=True)
def f(x):
    return layer(x)


f(torch.randn(3, 4))
