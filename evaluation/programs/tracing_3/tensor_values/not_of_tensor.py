import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * (not x.any())


f(torch.randn(3, 4))
