import functools
import torch

@functools.lru_cache(maxsize=None)
def table(n):
    return torch.arange(n)


def step(x):
    return x + table(8)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
