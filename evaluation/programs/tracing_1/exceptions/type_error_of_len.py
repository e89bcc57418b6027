import torch


def step(x, size):
    try:
        n = len(size)
    except TypeError:
        n = 1
    return x * n


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), 3)
