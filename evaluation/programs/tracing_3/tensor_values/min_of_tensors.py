import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * min(x.max(), x.sum())


f(torch.randn(3, 4))
