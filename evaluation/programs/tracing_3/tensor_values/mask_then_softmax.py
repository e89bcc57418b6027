import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[x[:, 0] > -100].softmax(0)


f(torch.randn(3, 4))
