import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[x[:, 0].argmax().item()]


f(torch.randn(3, 4))
