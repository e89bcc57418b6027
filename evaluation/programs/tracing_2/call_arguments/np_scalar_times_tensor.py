import numpy as np
import torch


def step(x):
    return np.float32(2) * x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
