import torch
from torch import nn

first, second = nn.Linear(4, 4), nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    return nn.Sequential(first, nn.ReLU(), second)(x)


f(torch.randn(3, 4))
