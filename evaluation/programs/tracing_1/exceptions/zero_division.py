import torch


def step(x):
    try:
        gain = 1 / (x.dim() - 2)
    except ZeroDivisionError:
        gain = 1.0
    return x * gain


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
