import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[x > -100].topk(2).values


f(torch.randn(3, 4))
