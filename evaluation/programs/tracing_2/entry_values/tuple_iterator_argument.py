import torch


def step(x, gains):
    return x * next(gains)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), iter((1, 2)))
