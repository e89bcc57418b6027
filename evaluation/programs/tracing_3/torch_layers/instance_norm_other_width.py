import torch
from torch import nn

norm = nn.InstanceNorm1d(8)


@torch.compile(fullgraph=True)
def f(x):
    return norm(x[None])


f(torch.randn(3, 4))
