import torch


def step(x):
    return x * len({x.shape, x.T.shape})


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
