import torch

LIMITS = {torch.float32: 1.0}


def step(x):
    return x * LIMITS[x.dtype]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
