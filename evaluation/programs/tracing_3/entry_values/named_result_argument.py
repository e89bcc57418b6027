import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.values + x.indices


f(torch.randn(3, 4).max(1))
