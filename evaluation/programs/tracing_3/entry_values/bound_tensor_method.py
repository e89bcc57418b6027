import torch

shift = torch.ones(4).add


@torch.compile(fullgraph=True)
def f(x):
    return shift(x)


f(torch.randn(3, 4))
