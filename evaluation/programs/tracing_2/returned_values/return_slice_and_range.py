import torch


def step(x):
    return x + 1, slice(1, 2), range(3)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
