import torch

flags = bytearray(4)


@torch.compile(fullgraph=True)
def f(x):
    flags[0] = 1
    return x + 1


f(torch.randn(3, 4))
