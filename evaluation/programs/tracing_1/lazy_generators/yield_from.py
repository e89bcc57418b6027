import torch

def inner(t):
    yield t
    yield t.relu()
def outer(t):
    yield from inner(t)


def step(x):
    return sum(outer(x))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
