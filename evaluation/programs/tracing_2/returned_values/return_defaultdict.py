import collections
import torch


def step(x):
    table = collections.defaultdict(list)
    table["a"].append(x + 1)
    return table


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
