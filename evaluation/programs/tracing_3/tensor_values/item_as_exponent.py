import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.abs() ** x.mean().item()


f(torch.randn(3, 4))
