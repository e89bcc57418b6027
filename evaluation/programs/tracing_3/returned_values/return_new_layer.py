import torch
from torch import nn


@torch.compile(fullgraph=True)
def f(x):
    return x + 1, nn.ReLU()


f(torch.randn(3, 4))
