import numpy as np
import torch


def step(x):
    return torch.from_numpy(np.array([x.sum(), x.mean()]))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
