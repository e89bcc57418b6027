import torch
from torch import nn

up = nn.ConvTranspose1d(3, 3, 3, stride=2)


@torch.compile(fullgraph=True)
def f(x):
    return up(x[None], output_size=[10])


f(torch.randn(3, 4))
