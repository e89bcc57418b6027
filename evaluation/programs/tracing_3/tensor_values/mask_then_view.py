import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[x > -100].view(-1, 2)


f(torch.randn(3, 4))
