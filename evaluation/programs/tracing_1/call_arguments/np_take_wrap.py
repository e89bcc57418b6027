import numpy as np
import torch


def step(x):
    return torch.from_numpy(np.take(x.numpy(), np.arange(3), mode="wrap"))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
