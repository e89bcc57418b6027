import torch
from torch import nn

net = nn.Linear(4, 1)


def loss_of(x):
    net.zero_grad()
    return net(x).sum()


torch.compile(loss_of, fullgraph=True)(torch.randn(2, 4)).backward()
