import torch


def step(x):
    h = x + 1
    return h if h is not x else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
