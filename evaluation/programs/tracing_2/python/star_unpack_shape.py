import torch


def step(x):
    *lead, last = x.shape
    return x.reshape(*lead, 2, last // 2)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
