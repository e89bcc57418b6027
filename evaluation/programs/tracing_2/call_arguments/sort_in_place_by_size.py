import torch


def step(x):
    parts = [x, x[:2]]
    parts.sort(key=len)
    return parts[0] + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
