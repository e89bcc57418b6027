import torch
from torch import nn

layer = nn.Linear(4, 4)


def spike(x):
    v = layer(x)
    return torch.heaviside(v.detach(), torch.zeros(1)) + v - v.detach()


torch.compile(spike, fullgraph=True)(torch.randn(2, 4)).sum().backward()
