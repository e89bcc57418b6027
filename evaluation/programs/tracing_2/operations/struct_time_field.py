import time
import torch

START = time.gmtime(0)


def step(x):
    return x * START.tm_year


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
