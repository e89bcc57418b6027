import numpy as np
import torch

GAINS = np.ones(8, dtype=">f4")


def step(x):
    return x * torch.from_numpy(GAINS.astype(np.float32))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
