import collections

import torch


@torch.compile(fullgraph=True)
def f(x):
    losses = collections.defaultdict(lambda: 0.0)
    losses["a"] += x.sum()
    return losses


f(torch.randn(3, 4))
