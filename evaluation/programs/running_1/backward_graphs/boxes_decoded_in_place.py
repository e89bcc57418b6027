import torch
from torch import nn

head = nn.Linear(4, 4)


def decode(x):
    y = head(x).sigmoid()
    y[:, :2] = y[:, :2] * 2 - 0.5
    return y


torch.compile(decode, fullgraph=True)(torch.randn(3, 4))
