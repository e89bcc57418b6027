import numpy as np
import torch

class Grid:
    def __array__(self, dtype=None, copy=None):
        return np.ones(8)


def step(x):
    return x * torch.from_numpy(np.asarray(Grid()))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
