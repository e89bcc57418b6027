import torch
from torch import nn

layer = nn.utils.parametrizations.weight_norm(nn.Linear(4, 4))


@torch.compile(fullgraph=True)
def f(x):
    with nn.utils.parametrize.cached():
        return layer(layer(x))


f(torch.randn(3, 4))
