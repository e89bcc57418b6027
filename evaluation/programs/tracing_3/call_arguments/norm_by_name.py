import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.norm(x, p="nuc") + x.norm("fro") + torch.linalg.norm(x, ord=float("inf"))


f(torch.randn(3, 4))
