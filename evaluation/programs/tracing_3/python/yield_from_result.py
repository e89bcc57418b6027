import torch


def inner(x):
    yield x
    return 2


def outer(x):
    scale = yield from inner(x)
    yield x * scale


@torch.compile(fullgraph=True)
def f(x):
    return sum(outer(x))


f(torch.randn(3, 4))
