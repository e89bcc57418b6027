import torch
from torch import nn

pool, unpool = nn.MaxPool1d(2, return_indices=True), nn.MaxUnpool1d(2)


@torch.compile(fullgraph=True)
def f(x):
    return unpool(*pool(x[None]), output_size=x[None].size())


f(torch.randn(3, 4))
