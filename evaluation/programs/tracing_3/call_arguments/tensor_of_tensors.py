import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.tensor([x.sum(), x.mean()])


f(torch.randn(3, 4))
