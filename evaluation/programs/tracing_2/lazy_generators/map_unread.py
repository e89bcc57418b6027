import torch


def step(x):
    notes = map(print, x.unbind(0))
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
