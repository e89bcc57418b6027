import torch

warned = set()


@torch.compile(fullgraph=True)
def f(x):
    if "once" not in warned:
        warned.add("once")
    return x + 1


f(torch.randn(3, 4))
