import torch
from torch import nn

layer = nn.Linear(4, 4)


def step(x):
    y = layer(x).tanh().reshape(-1)
    y += 1
    return y


torch.compile(step, fullgraph=True)(torch.randn(2, 4))
