import torch
from torch import nn

layer = nn.Conv1d(2, 2, 1)


def step(x):
    h = layer(x).relu()
    y = layer(h)
    h.zero_()
    return y


torch.compile(step, fullgraph=True)(torch.randn(1, 2, 3))
