import contextlib
import torch


def step(x):
    with contextlib.nullcontext(), torch.no_grad():
        return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
