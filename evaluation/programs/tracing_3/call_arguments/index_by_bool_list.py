import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[[True, False, True]]


f(torch.randn(3, 4))
