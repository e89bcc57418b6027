import torch

def rows(t):
    yield t + 1
    print("done")


def step(x):
    return torch.stack(tuple(rows(x)))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
