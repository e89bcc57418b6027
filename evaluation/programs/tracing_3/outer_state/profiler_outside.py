import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1


with torch.profiler.profile():
    f(torch.randn(4))
