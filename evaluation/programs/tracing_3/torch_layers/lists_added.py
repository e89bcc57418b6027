import torch
from torch import nn

first, second = nn.ModuleList([nn.ReLU()]), nn.ModuleList([nn.Tanh()])


@torch.compile(fullgraph=True)
def f(x):
    for layer in first + second:
        x = layer(x)
    return x


f(torch.randn(3, 4))
