import numpy as np
import torch


def step(x):
    return x + np.searchsorted(np.arange(5), 2, side="right")


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
