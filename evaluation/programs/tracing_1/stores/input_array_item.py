import numpy as np
import torch


def step(x, a):
    a[0] = 1
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), np.zeros(3))
