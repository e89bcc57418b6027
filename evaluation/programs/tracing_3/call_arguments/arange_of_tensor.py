import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.arange(x.argmax() + 1).sum()


f(torch.randn(3, 4))
