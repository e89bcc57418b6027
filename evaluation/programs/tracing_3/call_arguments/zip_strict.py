import torch


@torch.compile(fullgraph=True)
def f(x):
    return sum(a * b for a, b in zip([x, x], [1, 2], strict=True))


f(torch.randn(3, 4))
