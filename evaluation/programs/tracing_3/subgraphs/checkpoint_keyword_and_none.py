import torch

from torch.utils.checkpoint import checkpoint


def block(x, mask=None, scale=1.0):
    return (x * scale).sin(), None


@torch.compile(fullgraph=True)
def f(x):
    return checkpoint(block, x, None, scale=2.0, use_reentrant=False)[0]


f(torch.randn(3, requires_grad=True)).sum().backward()
