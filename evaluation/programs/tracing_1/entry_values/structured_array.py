import numpy as np
import torch

TABLE = np.zeros(8, dtype=[("gain", "f4"), ("id", "i4")])


def step(x):
    return x * len(TABLE)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
