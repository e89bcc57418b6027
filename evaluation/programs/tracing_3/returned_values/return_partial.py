import functools

import torch


@torch.compile(fullgraph=True)
def f(x):
    return functools.partial(torch.add, x + 1)


f(torch.randn(3, 4))
