import torch


def step(x):
    h = x + 1
    return lambda: h


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
