import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if x.is_inference() else x


f(torch.randn(3, 4))
