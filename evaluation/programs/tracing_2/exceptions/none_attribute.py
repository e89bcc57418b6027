import torch


def step(x, cache=None):
    try:
        return x + cache.keys
    except AttributeError:
        return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
