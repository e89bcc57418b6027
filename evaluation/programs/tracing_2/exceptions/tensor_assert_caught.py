import torch


def step(x):
    try:
        assert (x < -9).all()
    except AssertionError:
        x = x * 0
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
