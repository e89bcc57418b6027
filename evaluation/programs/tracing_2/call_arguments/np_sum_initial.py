import numpy as np
import torch


def step(x):
    return x + np.sum(x.numpy(), initial=1.0)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
