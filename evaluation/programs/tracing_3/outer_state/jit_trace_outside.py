import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.sin()


torch.jit.trace(lambda x: f(x), torch.randn(4))
