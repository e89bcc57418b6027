import torch


def step(x):
    return round(x.sum().item(), 2) + x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
