import torch


def step(x):
    return x + 1, torch.finfo(x.dtype)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
