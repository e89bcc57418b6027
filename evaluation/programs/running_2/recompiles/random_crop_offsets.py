import random

import torch

fast = torch.compile(lambda x, top: x[top : top + 4].sum(), fullgraph=True)
for _ in range(20):
    fast(torch.randn(40), random.randint(2, 30))
