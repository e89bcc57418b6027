import numpy as np
import torch


def step(x):
    a = x.numpy()
    return torch.from_numpy(np.einsum("ij,kj->ik", a, a, optimize=True))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
