import torch


def step(x):
    return x.sum(dim=tuple({0, 1}))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
