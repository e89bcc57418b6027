import torch


def step(x):
    try:
        a, b, c = x.shape
    except ValueError:
        a, b = x.shape
    return x * a


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
