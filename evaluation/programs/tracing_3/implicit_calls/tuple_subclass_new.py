import torch


class Pair(tuple):
    def __new__(cls, a, b):
        return super().__new__(cls, (a, b))


@torch.compile(fullgraph=True)
def f(x):
    return Pair(x, x + 1)[1]


f(torch.randn(3, 4))
