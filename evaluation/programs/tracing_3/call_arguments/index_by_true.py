import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[True] + x[..., None, :].sum()


f(torch.randn(3, 4))
