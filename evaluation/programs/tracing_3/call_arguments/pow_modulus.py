import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * pow(x.shape[0], 2, 5)


f(torch.randn(3, 4))
