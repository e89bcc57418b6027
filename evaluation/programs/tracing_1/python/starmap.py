import itertools
import torch


def step(x):
    return list(itertools.starmap(torch.add, [(x, x), (x, 1)]))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
