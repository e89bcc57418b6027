import torch

class Stats:
    last = None


def step(x):
    Stats.last = x.detach()
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
