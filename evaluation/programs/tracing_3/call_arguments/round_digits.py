import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * round(x.shape[0] / 7, 2)


f(torch.randn(3, 4))
