import torch

seed = 2**70


@torch.compile(fullgraph=True)
def f(x):
    return x * (seed % 7)


f(torch.randn(3, 4))
