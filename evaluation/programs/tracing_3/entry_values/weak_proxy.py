import weakref

import torch
from torch import nn

layer = nn.Linear(4, 4)
parent = weakref.proxy(layer)


@torch.compile(fullgraph=True)
def f(x):
    return parent(x)


f(torch.randn(3, 4))
