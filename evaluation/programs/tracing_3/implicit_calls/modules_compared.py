import torch
from torch import nn

layers = nn.ModuleList([nn.Linear(4, 4), nn.Linear(4, 4)])


@torch.compile(fullgraph=True)
def f(x):
    for layer in layers:
        x = layer(x) if layer == layers[-1] else layer(x).relu()
    return x * list(layers).index(layers[1])


f(torch.randn(3, 4))
