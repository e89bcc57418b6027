import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * round(x.mean().item(), 2)


f(torch.randn(3, 4))
