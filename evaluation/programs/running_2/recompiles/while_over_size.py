import torch


def halve(x):
    while x.shape[0] > 2:
        x = x[::2] + 1
    return x * 1


fast = torch.compile(halve, fullgraph=True)
for n in range(3, 30):
    fast(torch.randn(n))
