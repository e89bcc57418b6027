import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.new(x.size()).fill_(1) + x.new([1, 2, 3, 4])


f(torch.randn(3, 4))
