import torch


def step(x):
    return max(x.sum(), 0)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
