import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.unflatten(1, (2, -1)).movedim((0, 1), (1, 2)).tile((2,))


f(torch.randn(3, 4))
