import torch

from torch.utils.checkpoint import checkpoint


@torch.compile(fullgraph=True)
def f(x):
    return checkpoint(torch.sin, x)


f(torch.randn(3, requires_grad=True)).sum().backward()
