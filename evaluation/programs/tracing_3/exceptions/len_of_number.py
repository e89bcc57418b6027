import torch

size = 2


@torch.compile(fullgraph=True)
def f(x):
    try:
        count = len(size)
    except TypeError:
        count = 1
    return x * count


f(torch.randn(3, 4))
