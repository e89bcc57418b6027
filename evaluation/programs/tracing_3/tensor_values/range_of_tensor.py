import torch


@torch.compile(fullgraph=True)
def f(x):
    for _ in range(x.argmax()):
        x = x + 1
    return x


f(torch.randn(3, 4))
