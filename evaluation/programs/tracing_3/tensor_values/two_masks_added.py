import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[x > -100] + x[x < 100]


f(torch.randn(3, 4))
