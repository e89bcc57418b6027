import torch
import torch.nn.functional as F


def step(x):
    F.last = x.shape[0]
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
