import itertools

import torch

fast = torch.compile(lambda x: x.cos(), fullgraph=True)
base = torch.randn(3, 3, 3, 3)
for order in itertools.permutations(range(4)):
    fast(base.permute(order))
