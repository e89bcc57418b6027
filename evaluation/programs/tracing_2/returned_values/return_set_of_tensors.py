import torch


def step(x):
    return {x + 1, x + 2}


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
