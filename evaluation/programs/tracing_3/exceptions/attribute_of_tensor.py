import torch


@torch.compile(fullgraph=True)
def f(x):
    try:
        return x.tensors
    except AttributeError:
        return x + 1


f(torch.randn(3, 4))
