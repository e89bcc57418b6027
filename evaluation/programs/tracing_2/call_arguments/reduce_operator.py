import functools
import operator
import torch


def step(x):
    return x.view(functools.reduce(operator.mul, x.shape, 1))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
