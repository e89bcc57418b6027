import torch

spare = torch.ones(4)


@torch.compile(fullgraph=True)
def f(x):
    global spare
    y = x + spare
    del spare
    return y


f(torch.randn(3, 4))
