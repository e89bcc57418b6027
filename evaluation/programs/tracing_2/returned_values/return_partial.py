import functools
import torch


def step(x):
    return functools.partial(torch.add, x + 1)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
