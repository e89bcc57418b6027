import weakref

import torch
from torch import nn

layer = nn.Linear(4, 4)
method = weakref.WeakMethod(layer.forward)


@torch.compile(fullgraph=True)
def f(x):
    return method()(x)


f(torch.randn(3, 4))
