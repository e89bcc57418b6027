import torch

rows = []
record = rows.append


@torch.compile(fullgraph=True)
def f(x):
    record(x + 1)
    return x


f(torch.randn(3, 4))
