import collections
import torch

RECENT = collections.OrderedDict(a=1, b=2)


def step(x):
    RECENT.move_to_end("a")
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
