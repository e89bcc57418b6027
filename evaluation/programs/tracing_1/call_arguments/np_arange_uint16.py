import numpy as np
import torch


def step(x):
    return x + torch.from_numpy(np.arange(8, dtype=np.uint16).astype("float32"))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
