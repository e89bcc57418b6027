import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * (0 < x.sum() < 1)


f(torch.randn(3, 4))
