import itertools

import torch


@torch.compile(fullgraph=True)
def f(x):
    groups = [k for k, _ in itertools.groupby([x, x, x[0]], key=lambda t: t.shape)]
    return x * len(groups)


f(torch.randn(3, 4))
