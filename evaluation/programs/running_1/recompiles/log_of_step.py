import math

import torch

fast = torch.compile(lambda x, step: x * math.exp(-step / 10), fullgraph=True)
for step in range(1, 30):
    fast(torch.randn(4), step)
