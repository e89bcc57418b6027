import numpy as np
import torch

DATA = np.ma.masked_invalid(np.ones(8))


def step(x):
    return x * float(DATA.sum())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
