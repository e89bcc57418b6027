import inspect

import torch
from torch import nn

layer = nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    return layer(x) if "input" in inspect.getfullargspec(layer.forward).args else x


f(torch.randn(3, 4))
