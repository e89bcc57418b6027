import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if x.data_ptr() == x[0].data_ptr() else x


f(torch.randn(3, 4))
