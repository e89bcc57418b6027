import torch


@torch.compile(fullgraph=True)
def f(x):
    return sum(x * each for each in (x > 0).long().unique())


f(torch.randn(3, 4))
