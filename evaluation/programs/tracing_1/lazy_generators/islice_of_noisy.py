import itertools
import torch

def rows(t):
    yield t + 1
    yield t + 2
    print("third")
    yield t


def step(x):
    return list(itertools.islice(rows(x), 2))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
