import numpy as np
import torch
import torch.nn.functional as F


def step(x):
    return x + torch.from_numpy(np.zeros((4, 8), np.float32, "F"))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
