import numpy as np
import torch


def step(x):
    a = x.numpy()
    return torch.from_numpy(np.concatenate([a, a], axis=1))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
