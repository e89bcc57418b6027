import torch


def step(x):
    globals()["last"] = 1
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
