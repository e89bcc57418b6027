import numpy as np
import torch


def step(x):
    return torch.from_numpy(x.numpy().view(np.int32))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
