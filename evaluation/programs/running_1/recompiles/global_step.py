import torch

STEP = 0


def noisy(x):
    return x + torch.randn_like(x) / (STEP + 1)


fast = torch.compile(noisy, fullgraph=True)
for STEP in range(15):
    fast(torch.randn(4))
