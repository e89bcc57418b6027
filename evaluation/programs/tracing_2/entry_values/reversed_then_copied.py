import numpy as np
import torch

PALETTE = np.ones((4, 3))[:, ::-1].copy()


def step(x):
    return x[:, :3] * torch.from_numpy(PALETTE)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
