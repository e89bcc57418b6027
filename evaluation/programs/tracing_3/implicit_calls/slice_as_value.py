import torch

part = slice(1, None)


@torch.compile(fullgraph=True)
def f(x):
    return x[part] * part.start + (part == slice(1, None))


f(torch.randn(3, 4))
