import torch

STEPS = iter(range(9))


def step(x):
    return x * next(STEPS)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
