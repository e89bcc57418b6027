import torch


def step(x):
    gain = 2
    return x * vars()["gain"]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
