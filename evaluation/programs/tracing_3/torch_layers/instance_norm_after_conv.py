import torch
from torch import nn

net = nn.Sequential(nn.Conv2d(1, 2, 1), nn.InstanceNorm2d(4))


@torch.compile(fullgraph=True)
def f(x):
    return net(x[None, None])


f(torch.randn(3, 4))
