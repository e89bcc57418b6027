import torch


def step(x, bias=None):
    try:
        return x + bias
    except TypeError:
        return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
