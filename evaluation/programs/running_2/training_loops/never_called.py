import torch
from torch import nn

net = nn.Linear(4, 1)


def step(x):
    return net(x) if x.sum() > 0 else x


torch.compile(step, fullgraph=True)
step(torch.randn(2, 4))
