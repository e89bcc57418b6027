import numpy as np
import torch


def step(x):
    rows, columns = np.meshgrid(np.arange(4), np.arange(8), indexing="ij")
    return x + torch.from_numpy(rows + columns)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
