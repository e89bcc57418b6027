import torch


def step(x):
    return x * [0, 1].index(x.argmax() * 0)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
