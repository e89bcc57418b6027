import re
import torch

KEPT = []


def step(x):
    KEPT.append(re.compile("a"))
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
