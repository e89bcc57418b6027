import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[0].add_(1)


f(torch.randn(1, 4).expand(3, 4))
