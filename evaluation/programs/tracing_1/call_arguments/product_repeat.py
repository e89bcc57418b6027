import itertools
import torch


def step(x):
    return sum(x[i, j] for i, j in itertools.product(range(2), repeat=2))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
