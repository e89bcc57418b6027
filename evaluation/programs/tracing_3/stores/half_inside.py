import torch
from torch import nn

layer = nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    return layer.double()(x.double())


f(torch.randn(3, 4))
