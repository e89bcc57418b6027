import collections
import torch

SEEN = collections.Counter()


def step(x):
    SEEN.update(["a"])
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
