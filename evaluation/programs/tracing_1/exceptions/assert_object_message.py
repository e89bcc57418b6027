import torch


def step(x):
    assert x.dim() == 2, x.shape
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
