import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.add(2, x)


f(torch.randn(3, 4))
