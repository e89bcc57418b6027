import math
import torch

math.sqrt = lambda n: print(n) or n


def step(x):
    return x * math.sqrt(4)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
