import torch


def step(x, seed):
    return x + seed % 7


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), 2**80)
