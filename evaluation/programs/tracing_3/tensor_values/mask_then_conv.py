import torch
from torch import nn

conv = nn.Conv1d(1, 2, 3)


@torch.compile(fullgraph=True)
def f(x):
    return conv(x[x[:, 0] > -100][:, None])


f(torch.randn(3, 4))
