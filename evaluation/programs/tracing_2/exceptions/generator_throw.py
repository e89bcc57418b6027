import torch

def rows(t):
    try:
        yield t
    except ValueError:
        yield t + 1


def step(x):
    stream = rows(x)
    next(stream)
    return stream.throw(ValueError())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
