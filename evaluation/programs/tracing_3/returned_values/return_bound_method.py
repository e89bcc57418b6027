import torch


@torch.compile(fullgraph=True)
def f(x):
    return (x + 1).sum


f(torch.randn(3, 4))
