import torch


def step(x):
    try:
        h = x + 1
    finally:
        x = x * 2
    return h + x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
