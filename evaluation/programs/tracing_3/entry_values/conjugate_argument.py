import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.imag + 1


f(torch.randn(3, dtype=torch.cfloat).conj())
