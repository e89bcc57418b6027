import collections

import torch


@torch.compile(fullgraph=True)
def f(x):
    losses = collections.defaultdict(list)
    losses["a"].append(x.sum())
    return losses


f(torch.randn(3, 4))
