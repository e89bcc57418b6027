import numpy as np
import torch


def step(x):
    return x + np.ones(8)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
