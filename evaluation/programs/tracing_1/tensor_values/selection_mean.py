import torch


def step(x):
    return x[x > 0].mean()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
