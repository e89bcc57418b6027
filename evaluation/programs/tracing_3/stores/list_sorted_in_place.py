import torch

sizes = [3, 1, 2]


@torch.compile(fullgraph=True)
def f(x):
    sizes.sort(reverse=True)
    return x * sizes[0]


f(torch.randn(3, 4))
