import functools

import torch


def double(x):
    return x * 2


@torch.compile(fullgraph=True)
def f(x):
    @functools.wraps(double)
    def wrapper(y):
        return double(y) + 1

    return wrapper(x)


f(torch.randn(3, 4))
