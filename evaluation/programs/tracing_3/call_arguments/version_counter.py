import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if x._version == 0 else x


f(torch.randn(3, 4))
