import torch


def step(x):
    return next(t for t in (x + 1, x) if t.dim() == 2)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
