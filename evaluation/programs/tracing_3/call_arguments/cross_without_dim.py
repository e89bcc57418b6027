import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.cross(x, x + 1)


f(torch.randn(3, 4))
