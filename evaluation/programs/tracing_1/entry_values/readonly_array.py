import numpy as np
import torch

DATA = np.broadcast_to(np.ones(1), (8,))


def step(x):
    return x * torch.tensor(DATA)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
