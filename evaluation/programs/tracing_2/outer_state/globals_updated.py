import torch

LOUD = False
globals().update(LOUD=True)


def step(x):
    if LOUD:
        print(x)
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
