import numpy as np
import torch

ORDER = np.argsort(np.arange(8))[::-1]


def step(x):
    return x[:, ORDER.tolist()]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
