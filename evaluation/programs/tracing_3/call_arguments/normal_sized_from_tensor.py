import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.normal(x.mean(), 0.1, size=(2, 2))


f(torch.randn(3))
