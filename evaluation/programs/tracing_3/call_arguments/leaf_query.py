import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if (x * 2).is_leaf and x.grad_fn is None else x


f(torch.randn(3, 4))
