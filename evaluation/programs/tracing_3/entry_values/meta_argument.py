import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1


f(torch.empty(3, device="meta"))
