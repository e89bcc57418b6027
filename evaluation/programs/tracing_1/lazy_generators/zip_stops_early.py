import torch

def rows(t):
    yield t + 1
    print("second")
    yield t


def step(x):
    return [row for _, row in zip(range(1), rows(x))]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
