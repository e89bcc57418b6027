import math
import torch


def step(x):
    from math import pi
    return x * pi


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
