import numpy as np
import torch

PALETTE = np.ones((4, 3))[:, ::-1]


def step(x):
    return x[:, :3] * torch.tensor(PALETTE.copy())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
