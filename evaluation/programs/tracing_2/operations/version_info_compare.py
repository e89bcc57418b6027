import sys
import torch


def step(x):
    return x + 1 if sys.version_info >= (3, 8) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
