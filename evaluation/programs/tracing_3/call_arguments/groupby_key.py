import itertools

import torch


@torch.compile(fullgraph=True)
def f(x):
    groups = {k: len(list(v)) for k, v in itertools.groupby([1, 3, 2], key=lambda n: n % 2)}
    return x * groups[1]


f(torch.randn(3, 4))
