import numpy as np
import torch


def step(x):
    a = x.numpy()
    return x * np.any(a > 0, where=a < 2)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
