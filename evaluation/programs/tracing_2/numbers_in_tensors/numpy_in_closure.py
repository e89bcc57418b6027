import numpy as np
import torch

def make(axis):
    def run(t):
        return t.cumsum(axis)
    return run
run = make(np.int64(1))


def step(x):
    return run(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
