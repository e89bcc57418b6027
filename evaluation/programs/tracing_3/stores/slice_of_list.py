import torch

cache = [None, None, None]


@torch.compile(fullgraph=True)
def f(x):
    cache[1:] = [x, x + 1]
    del cache[0]
    return cache[0]


f(torch.randn(3, 4))
