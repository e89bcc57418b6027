import torch


def counter():
    n = 0

    def step(x):
        nonlocal n
        n += 1
        return x * n

    return step


fast = torch.compile(counter(), fullgraph=True)
for _ in range(14):
    fast(torch.randn(2))
