import torch


def step(x):
    try:
        assert x.dim() == 3
    except AssertionError:
        x = x[None]
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
