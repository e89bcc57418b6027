import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[range(3), [0, 1, 2]]


f(torch.randn(3, 4))
