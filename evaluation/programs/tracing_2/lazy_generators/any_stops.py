import torch

def tests(t):
    yield t.dim() == 2
    yield bool(t.sum() > 0)


def step(x):
    return x + 1 if any(tests(x)) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
