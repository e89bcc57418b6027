import weakref

import torch
from torch import nn

cache = weakref.WeakKeyDictionary()
layer = nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    cache[layer] = x
    return layer(x)


f(torch.randn(3, 4))
