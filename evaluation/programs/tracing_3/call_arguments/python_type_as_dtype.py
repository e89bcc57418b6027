import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.to(float) + torch.zeros(4, dtype=int) + x.to(bool)


f(torch.randn(3, 4))
