import torch

width = 3


@torch.compile(fullgraph=True)
def f(x):
    return {f"{x.shape[0]:0{width}d}_{x.dtype!s}_{x.device}": x + 1}


f(torch.randn(3, 4))
