import torch
from torch import nn

layer = nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    return layer.to(x.device)(x)


f(torch.randn(3, 4))
