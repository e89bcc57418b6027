import numpy as np
import torch


def step(x):
    return x * torch.from_numpy(np.geomspace(1, 100, 8, False))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
