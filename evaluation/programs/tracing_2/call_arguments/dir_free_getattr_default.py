import torch


def step(x):
    return x * getattr(x.shape[0], "gain", 2)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
