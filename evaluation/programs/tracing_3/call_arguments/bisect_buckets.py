import bisect

import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * bisect.bisect_left([2, 4, 8], x.shape[0])


f(torch.randn(3, 4))
