import numpy as np
import torch


def step(x):
    a = x.numpy().copy()
    np.clip(a, 0, 1, out=a)
    return torch.from_numpy(a)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
