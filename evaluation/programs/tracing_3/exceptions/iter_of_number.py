import torch

size = 2


@torch.compile(fullgraph=True)
def f(x):
    try:
        sizes = list(iter(size))
    except TypeError:
        sizes = [size]
    return x * sizes[0]


f(torch.randn(3, 4))
