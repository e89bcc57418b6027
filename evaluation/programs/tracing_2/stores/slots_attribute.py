import torch

class Stats:
    __slots__ = ("last",)
STATS = Stats()


def step(x):
    STATS.last = x.detach()
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
