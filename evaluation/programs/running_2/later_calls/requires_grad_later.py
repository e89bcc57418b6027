import torch


def step(x):
    if x.requires_grad:
        x.retain_grad()
    return x + 1


fast = torch.compile(step, fullgraph=True)
for _ in range(7):
    fast(torch.randn(2))
fast(torch.randn(2, requires_grad=True) * 2)
