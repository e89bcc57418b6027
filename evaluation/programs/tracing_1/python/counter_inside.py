import collections
import torch


def step(x):
    counts = collections.Counter("aab")
    return x * counts["a"]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
