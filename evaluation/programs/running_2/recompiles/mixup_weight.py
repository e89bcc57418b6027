import random

import torch

fast = torch.compile(lambda a, b, lam: lam * a + (1 - lam) * b, fullgraph=True)
for _ in range(20):
    fast(torch.randn(2), torch.randn(2), random.random())
