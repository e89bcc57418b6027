import torch
from torch import nn

conv = nn.Conv1d(3, 3, 2, padding="same")


@torch.compile(fullgraph=True)
def f(x):
    return conv(x[None])


f(torch.randn(3, 4))
