import torch

log = []


def step(x):
    log.append(x.mean())
    return x + 1


fast = torch.compile(step, fullgraph=True)
for _ in range(14):
    fast(torch.randn(2))
