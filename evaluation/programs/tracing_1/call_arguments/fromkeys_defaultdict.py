import collections
import torch


def step(x):
    table = collections.defaultdict.fromkeys(["a", "b"], x)
    return table["a"] + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
