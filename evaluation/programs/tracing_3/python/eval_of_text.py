import torch


@torch.compile(fullgraph=True)
def f(x):
    return eval("x + 1")


f(torch.randn(3, 4))
