import torch


def step(x):
    return x + 1 if x.shape > (2, 2) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
