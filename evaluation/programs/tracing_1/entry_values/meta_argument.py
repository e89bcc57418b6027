import torch


def step(x):
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.empty(4, device="meta"))
