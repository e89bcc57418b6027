import torch


@torch.compile(fullgraph=True)
def f(x):
    return sum(a * b for a, b in x)


f(zip([torch.ones(2)], [2.0]))
