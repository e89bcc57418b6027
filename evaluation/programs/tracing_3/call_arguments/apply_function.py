import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.clone().apply_(lambda n: n + 1)


f(torch.randn(3, 4))
