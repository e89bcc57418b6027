import torch


@torch.jit.script
def fused(x):
    return x * torch.sigmoid(x)


@torch.compile(fullgraph=True)
def f(x):
    return fused(x)


f(torch.randn(3, 4))
