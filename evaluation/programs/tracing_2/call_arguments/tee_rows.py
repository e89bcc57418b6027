import itertools
import torch


def step(x):
    a, b = itertools.tee(x.unbind(0))
    return sum(a) + sum(b)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
