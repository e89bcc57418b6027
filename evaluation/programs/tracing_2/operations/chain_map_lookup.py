import collections
import torch

OPTIONS = collections.ChainMap({"gain": 2}, {})


def step(x):
    return x * OPTIONS["gain"]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
