import torch
from torch import nn

layers = nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Linear(4, 4))


@torch.compile(fullgraph=True)
def f(x):
    return layers[1:](layers[:1](x))


f(torch.randn(3, 4))
