import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.cat([x, x], axis=1).sum(axis=1, keepdims=True)


f(torch.randn(3, 4))
