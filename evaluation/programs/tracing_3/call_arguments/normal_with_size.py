import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.normal(0.0, 1.0, size=x.shape) + torch.normal(x, 0.1)


f(torch.randn(3, 4))
