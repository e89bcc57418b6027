import torch


def step(x):
    return x + 1, ValueError("odd")


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
