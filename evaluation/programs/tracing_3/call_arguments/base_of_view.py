import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if x[0]._base is x else x


f(torch.randn(3, 4))
