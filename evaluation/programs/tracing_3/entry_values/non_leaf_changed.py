import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.mul_(2)


f(torch.randn(3, requires_grad=True) + 1)
