import torch


def scale(x, n):
    if not isinstance(n, int):
        print("odd")
    return x * n


fast = torch.compile(scale, fullgraph=True)
for n in (2, 3, 4):
    fast(torch.randn(2), n)
