import torch


@torch.compile(fullgraph=True)
def f(x):
    return max([x, x[0]], key=lambda t: t.dim(), default=None)


f(torch.randn(3, 4))
