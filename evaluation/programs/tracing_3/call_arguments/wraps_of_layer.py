import functools

import torch
from torch import nn

layer = nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    @functools.wraps(layer)
    def wrapper(y):
        return layer(y) + 1

    return wrapper(x)


f(torch.randn(3, 4))
