import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[[slice(None), slice(0, 2)]]


f(torch.randn(3, 4))
