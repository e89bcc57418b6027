import itertools
import torch


def step(x):
    names = ["a1", "a2", "b1"]
    return x * len([key for key, _ in itertools.groupby(names, key=lambda n: n[0])])


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
