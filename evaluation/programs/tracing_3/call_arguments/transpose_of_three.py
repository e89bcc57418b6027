import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[None].T


f(torch.randn(3, 4))
