import collections

import torch

Batch = collections.namedtuple("Batch", "x length")
fast = torch.compile(lambda b: b.x[: b.length].sum(), fullgraph=True)
for n in range(2, 16):
    fast(Batch(torch.randn(20), n))
