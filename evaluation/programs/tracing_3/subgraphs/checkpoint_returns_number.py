import torch

from torch.utils.checkpoint import checkpoint


@torch.compile(fullgraph=True)
def f(x):
    y, scale = checkpoint(lambda x: (x.sin(), 0.5), x, use_reentrant=False)
    return y * scale


f(torch.randn(3, requires_grad=True)).sum().backward()
