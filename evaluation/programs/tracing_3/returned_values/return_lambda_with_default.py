import torch


@torch.compile(fullgraph=True)
def f(x):
    y = x + 1
    return lambda z=y: z * 2


f(torch.randn(3, 4))
