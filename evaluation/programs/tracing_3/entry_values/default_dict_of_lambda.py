import collections

import torch

table = collections.defaultdict(lambda: torch.zeros(4))


@torch.compile(fullgraph=True)
def f(x):
    return x + table["absent"]


f(torch.randn(3, 4))
