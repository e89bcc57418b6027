import functools

import torch


@torch.compile(fullgraph=True)
def f(x):
    return sorted([x, x[0]], key=functools.cmp_to_key(lambda a, b: a.dim() - b.dim()))[0]


f(torch.randn(3, 4))
