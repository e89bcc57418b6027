import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.LongTensor([1, 2, 3, 4])


f(torch.randn(3, 4))
