import numpy as np
import torch


def step(x):
    return x[:, torch.from_numpy(np.argsort(np.arange(8)[::2], kind="stable"))]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
