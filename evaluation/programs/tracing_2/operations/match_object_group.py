import re
import torch

FOUND = re.match("(a)", "a")


def step(x):
    return {FOUND.group(1): x + 1}


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
