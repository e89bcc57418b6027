import torch
from torch import nn

first, second = nn.Linear(4, 4), nn.Linear(4, 4)
skipped = {second}


@torch.compile(fullgraph=True)
def f(x):
    for layer in (first, second):
        x = x if layer in skipped else layer(x)
    return x


f(torch.randn(3, 4))
