import numpy as np
import torch


def step(x, flag):
    return x + 1 if flag else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), np.True_)
