import torch

pairs = frozenset({(3, 4), (1, 2)})


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if tuple(x.shape) in pairs else x


f(torch.randn(3, 4))
