import torch
from torch import nn

pool = nn.FractionalMaxPool2d(2, output_size=2)


@torch.compile(fullgraph=True)
def f(x):
    return pool(x[None, None])


f(torch.randn(3, 4))
