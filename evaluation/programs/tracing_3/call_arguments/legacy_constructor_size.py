import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.FloatTensor(x.size()).zero_()


f(torch.randn(3, 4))
