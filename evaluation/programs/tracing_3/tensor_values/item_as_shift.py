import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.roll(int(x.argmax()), 0)


f(torch.randn(3, 4))
