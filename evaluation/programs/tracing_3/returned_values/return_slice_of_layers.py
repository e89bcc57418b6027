import torch
from torch import nn

layers = nn.Sequential(nn.Linear(4, 4), nn.ReLU())


@torch.compile(fullgraph=True)
def f(x):
    return x + 1, layers[:1]


f(torch.randn(3, 4))
