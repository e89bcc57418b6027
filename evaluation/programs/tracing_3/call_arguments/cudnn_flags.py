import torch


@torch.compile(fullgraph=True)
def f(x):
    with torch.backends.cudnn.flags(enabled=False):
        return x + 1


f(torch.randn(3, 4))
