import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * complex(x.shape[0], 1)


f(torch.randn(3, 4))
