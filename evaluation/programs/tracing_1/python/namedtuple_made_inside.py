import collections
import torch


def step(x):
    Pair = collections.namedtuple("Pair", "a b")
    return Pair(x + 1, x).a


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
