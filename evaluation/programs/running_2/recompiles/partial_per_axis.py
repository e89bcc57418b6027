import functools

import torch

fast = torch.compile(lambda x, reduce: reduce(x), fullgraph=True)
for _ in range(12):
    fast(torch.randn(2, 2), functools.partial(torch.sum, dim=0))
