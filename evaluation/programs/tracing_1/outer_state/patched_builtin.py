import builtins
import torch

builtins.len = lambda value, real=len: real(value)


def step(x):
    return x * len(x.shape)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
