import torch


def step(x):
    return [a * b for a, b in zip(x.unbind(0), (1, 2, 3, 4), strict=True)]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
