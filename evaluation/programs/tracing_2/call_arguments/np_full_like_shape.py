import numpy as np
import torch


def step(x):
    return torch.from_numpy(np.full_like(x.numpy(), 2, shape=(2, 2)))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
