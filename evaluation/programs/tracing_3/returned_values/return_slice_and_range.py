import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1, slice(0, x.shape[0]), range(x.shape[1]), ..., NotImplemented


f(torch.randn(3, 4))
