import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[: (x[:, 0] > 0).sum()].sum()


f(torch.randn(3, 4))
