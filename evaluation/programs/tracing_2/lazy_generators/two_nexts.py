import torch

def rows(t):
    yield t + 1
    print("second")
    yield t


def step(x):
    stream = rows(x)
    return next(stream) + next(stream)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
