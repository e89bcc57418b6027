import torch
from torch import nn

norm = nn.BatchNorm1d(4)


@torch.compile(fullgraph=True)
def f(x):
    return norm(x[x[:, 0] > -100])


f(torch.randn(3, 4))
