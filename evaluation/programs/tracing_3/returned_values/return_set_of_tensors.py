import torch


@torch.compile(fullgraph=True)
def f(x):
    return {x + 1, x + 2}


f(torch.randn(3, 4))
