import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.tensor(range(4))


f(torch.randn(3, 4))
