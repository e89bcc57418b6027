import torch


@torch.compile(fullgraph=True)
def f(x):
    if x.dim() == 2:
        scale = 2
    return x * scale


f(torch.randn(3, 4))
