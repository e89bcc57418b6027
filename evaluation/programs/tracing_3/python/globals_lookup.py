import torch


def double(x):
    return x * 2


@torch.compile(fullgraph=True)
def f(x):
    return globals()["double"](x)


f(torch.randn(3, 4))
