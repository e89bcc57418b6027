import torch


def step(x, axis):
    return x.sort(axis).values


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8), torch.tensor(1))
