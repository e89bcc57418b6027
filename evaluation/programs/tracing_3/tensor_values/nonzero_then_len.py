import torch


@torch.compile(fullgraph=True)
def f(x):
    found = (x > 0).nonzero()
    return x.sum() / max(len(found), 1)


f(torch.randn(3, 4))
