import numpy as np
import torch


def step(x):
    a = np.empty(8, dtype=np.float32)
    a.fill(2)
    return x * torch.from_numpy(a)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
