import numpy as np
import torch


def step(x):
    return x * len(np.array(["a", "b"]))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
