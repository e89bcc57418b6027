import itertools

import torch


@torch.compile(fullgraph=True)
def f(x):
    return list(itertools.accumulate([x, x, x], func=torch.add))[-1]


f(torch.randn(3, 4))
