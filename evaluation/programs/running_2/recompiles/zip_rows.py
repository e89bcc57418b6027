import torch


def pair(a, b):
    return sum((p * q).sum() for p, q in zip(a, b))


fast = torch.compile(pair, fullgraph=True)
for n in range(2, 14):
    fast(torch.randn(n, 2), torch.randn(n, 2))
