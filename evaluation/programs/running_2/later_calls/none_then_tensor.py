import torch


def step(x, mask=None):
    if mask is not None and mask.any():
        x = x * mask
    return x + 1


fast = torch.compile(step, fullgraph=True)
for _ in range(7):
    fast(torch.randn(2))
fast(torch.randn(2), torch.ones(2))
