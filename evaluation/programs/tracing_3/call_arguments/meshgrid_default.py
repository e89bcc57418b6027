import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.meshgrid(x[0], x[1])[0]


f(torch.randn(3, 4))
